# A line for each strategy.
# Takes curves, $curves (x, y, low, high; a block for each), arrays name, colour, shape, crossing,
# x_label, y_label, x_scale, y_scale, points, and level. A crossing or a level of 0 is none.
height = 520
eval canvas
set lmargin at screen 0.10
set rmargin at screen 0.82
set key at screen 0.825, graph 1 left top Left reverse samplen 2 spacing 1.3
set xlabel x_label
set ylabel y_label

stats $curves using 1 name 'across' nooutput
stats $curves using 2 name 'up' nooutput
if (x_scale eq 'given') {
    set logscale x
    set xtics (across_min)
    unset mxtics
    do for [line = 1:|$curves|] {
        given = word($curves[line], 1)
        if (given ne '') { set xtics add (given real(given)) }
    }
} else {
    eval decades('x', x_scale)
}
set xrange [across_min / 1.2 : across_max * 1.2]
if (y_scale eq 'linear') { set yrange [0 : (up_max > level ? up_max : level) * (points ? 1.15 : 1)] }
if (y_scale eq 'log') {
    # What is a hundred times slower is far from paying, and would only flatten the rest.
    set logscale y
    set yrange [(up_max > 0.1 ? 0.01 : up_min / 2) : (up_max > 1 ? up_max : 1) * 1.5]
    set ytics (1e-5, 1e-4, 1e-3, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)
}
if (y_scale eq 'time' || y_scale eq 'count') {
    eval decades('y', y_scale)
    set yrange [0.9 * 10.0**floor(log10(up_min)) : 1.1 * 10.0**ceil(log10(up_max))]
}

if (level > 0) {
    set arrow from graph 0, first level to graph 1, first level nohead dashtype 2 linecolor rgb grey
}
do for [i = 1:curves] {
    if (crossing[i] > 0) {
        set label '' at crossing[i], level front point pointtype 6 pointsize 2.2 linewidth 2 \
            linecolor rgb colour[i]
    }
}
# Shapes tell the lines apart without colour.
mark(i) = points ? int(word('7 5 9 11 13 4 6 8 2', shape[i] + 1)) : -1
set errorbars 0.5
plot for [i = 1:curves] $curves index i - 1 using 1:2:3:4 with yerrorbars notitle \
        pointtype -1 linecolor rgb colour[i], \
    for [i = 1:curves] $curves index i - 1 using 1:2 with linespoints title name[i] \
        pointtype mark(i) pointsize 0.7 linewidth 2 linecolor rgb colour[i]
