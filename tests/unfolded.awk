# Prints what a report shows before anything is unfolded: its text, and FIGURE for each figure.
BEGIN { RS = "<" }
{
    tag = substr($0, 1, index($0, ">") - 1)
    sub(/ .*/, "", tag)
    depth += (tag == "details") - (tag == "/details")
    if (tag == "figure" && depth == 0)
        print "FIGURE"
    if (tag != "style" && tag != "title" && (depth == 0 || (depth == 1 && tag == "summary")))
        print substr($0, index($0, ">") + 1)
}
