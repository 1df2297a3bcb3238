# The frame of a figure that has a row for each case: its size, and the names on its left.
# Takes rows, row_pixels, and arrays heading (above a row), group (left of it), name and place.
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
