# Sets the size of a figure that has a row for each case, and writes the labels on its left.
# rows.gp and shares.gp load it. It needs these variables:
#   rows, row_pixels    the number of rows, and the height of each
#   place               an array of each row's distance from the top, counted in rows
#   name                an array of each row's label
#   group, heading      arrays of bold text to the left of that label and above the row, or ''
height = above + below + row_pixels * (place[rows] + 0.5)
eval canvas
name_width = 0; group_width = 0
do for [i = 1:rows] {
    if (strlen(name[i]) > name_width) { name_width = strlen(name[i]) }
    if (strlen(group[i]) > group_width) { group_width = strlen(group[i]) }
}
left = (36 + 7.5 * name_width + 8.2 * group_width) / width
left = left < 0.55 ? left : 0.55
set lmargin at screen left
set yrange [place[rows] + 0.6 : 0.1]
set border 1
unset ytics
set style textbox opaque noborder margins 1, 1
do for [i = 1:rows] {
    set label name[i] at graph 0, first place[i] right offset -0.9, 0
    set label group[i] at screen 0.015, first place[i] font 'sans Bold'
    if (heading[i] ne '') {
        set label heading[i] at screen 0.015, first place[i] - 1 font 'sans Bold' front boxed
    }
}
