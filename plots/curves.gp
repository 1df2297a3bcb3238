# Draws a line for each curve. It needs these variables:
#   curves              the number of lines
#   $curves             a block of points for each line: x, y, low, high, and 1 if it has a marker
#   name, colour, shape, dashes
#                       arrays that give each line its label and its look
#   level               the y of a dashed horizontal line, or 0 for none
#   crossing            an array of the x at which each line rises above the level, or 0 for none
#   ring_text           the key's label for the rings that mark those crossings
#   x_label, y_label    the titles of the axes
#   x_scale, y_scale    'linear', 'log', or a log scale labelled as a 'time' or a 'count'
#   tics                the length of the arrays tic_at and tic_text, or 0 for automatic x tics
#   spread              1 if y is a percentage of the runs
#   cpus                the x of a vertical line that marks the number of CPUs, or 0 for none
height = 530
eval canvas
name_width = 13
do for [i = 1:curves] { if (strlen(name[i]) > name_width) { name_width = strlen(name[i]) } }
right = 1 - (62 + 8.0 * (name_width < 44 ? name_width : 44)) / width
set lmargin at screen 0.10
set rmargin at screen right
set key at screen right + 0.005, graph 1 left top Left reverse samplen 2.5 spacing 1.3
set xlabel x_label
set ylabel y_label

stats $curves using 1 name 'xs' nooutput
stats $curves using 3 name 'low' nooutput
stats $curves using 4 name 'high' nooutput
lowest_peak = high_max
do for [i = 1:curves] {
    stats $curves index i - 1 using 2 name 'line' nooutput
    if (line_max < lowest_peak) { lowest_peak = line_max }
}
if (x_scale eq 'linear') {
    margin = (xs_max - xs_min) * 0.04 + 0.1
    set xrange [xs_min - margin : xs_max + margin]
} else {
    if (x_scale eq 'log') { set logscale x } else { eval decades('x', x_scale) }
    set xrange [xs_min / 1.2 : xs_max * 1.2]
}
if (tics > 0) {
    set xtics (tic_text[1] tic_at[1])
    unset mxtics
    do for [i = 2:tics] { set xtics add (tic_text[i] tic_at[i]) }
}

top = high_max > level ? high_max : level
if (y_scale eq 'linear') { set yrange [0 : spread ? 100 : top * 1.1] }
if (y_scale eq 'log') {
    # Speed-ups below 0.01 are cut off, because they would flatten the rest of the figure. But the
    # axis goes lower if a whole line would otherwise be lost.
    set logscale y
    bottom = lowest_peak > 0.02 && low_min < 0.01 ? 0.01 : (low_min < 1 ? low_min : 1) / 1.3
    set yrange [bottom : top * 1.3]
    set format y '%g'
    set ytics (1e-5, 1e-4, 1e-3, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 1000)
    if (top / bottom < 5) { set ytics add (0.7, 1.2, 1.5, 3) }
}
if (y_scale eq 'time' || y_scale eq 'count') {
    eval decades('y', y_scale)
    set yrange [0.9 * 10.0**floor(log10(low_min)) : 1.1 * 10.0**ceil(log10(top))]
}

if (level > 0) {
    set arrow from graph 0, first level to graph 1, first level nohead dashtype 2 linecolor rgb grey
}
if (cpus > 0 && cpus >= xs_min && cpus <= xs_max) {
    set arrow from cpus, graph 0 to cpus, graph 1 nohead dashtype 3 linecolor rgb grey
    set label sprintf('%d CPU%s', cpus, cpus > 1 ? 's' : '') at cpus, graph 0.97 offset 0.6, 0 \
        textcolor rgb grey
}
rings = 0
do for [i = 1:curves] {
    if (crossing[i] > 0) {
        rings = 1
        set label '' at crossing[i], level front point pointtype 6 pointsize 2.2 linewidth 2 \
            linecolor rgb colour[i]
    }
}
# Each line has its own marker, so that the lines can be told apart without colour.
mark(i) = int(word('7 5 9 11 13 15 4 8 10 12 14 2 3 1', shape[i] % 14 + 1))
# The layers are the intervals, the lines, their markers, and then the entries of the key.
set errorbars 0.5
plot for [i = 1:curves] $curves index i - 1 using 1:2:3:4 with yerrorbars notitle \
        pointtype -1 linecolor rgb colour[i], \
    for [i = 1:curves] $curves index i - 1 using 1:2 with lines notitle \
        dashtype dashes[i] linewidth 2 linecolor rgb colour[i], \
    for [i = 1:curves] $curves index i - 1 using 1:($5 > 0 ? $2 : NaN) with points notitle \
        pointtype mark(i) pointsize 0.9 linewidth 2 linecolor rgb colour[i], \
    for [i = 1:curves] keyentry with linespoints title name[i] dashtype dashes[i] \
        pointtype mark(i) pointsize 0.9 linewidth 2 linecolor rgb colour[i], \
    for [i = 1:rings] keyentry with points title ring_text pointtype 6 pointsize 1.8 linewidth 2 \
        linecolor rgb grey
