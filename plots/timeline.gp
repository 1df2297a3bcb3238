# Draws one run, with a lane for each thread and a bar for each span. It needs these variables:
#   $spans          a line for each span: its kind, its worker or -1 for the main thread, and its
#                   start and end in microseconds
#   workers         the number of workers
#   caller_works    1 if the main thread is also worker 0, and so needs no lane of its own
#   has_locks       1 if some span is of the kind `lock`
#   length          the length of the run, in microseconds
#   colour          the colour of the bars of work
top = caller_works ? 0 : -1
height = 168 + (workers > 12 ? 16 : 24) * (workers - top)
height = height < 250 ? 250 : height
eval canvas
set lmargin at screen 0.13
set rmargin at screen 0.86
set key at screen 0.865, graph 1 left top Left reverse samplen 2
unit = length > 1e5 ? 1e3 : 1
set xlabel 'time since the run began ('.(unit > 1 ? 'ms' : 'µs').')'
set xrange [0 : length * 1.01 / unit]
set yrange [workers - 0.3 : top - 0.7]
unset grid
set grid xtics linetype 1 linecolor rgb 0xe4e4e4
set ytics ('main' -1) scale 0
do for [w = 0:workers - 1] {
    set ytics add (sprintf(w == 0 && caller_works ? 'main, as %d' : 'worker %d', w) w)
}

kinds = 'create join wait work lock'
array shades[5] = [0x666666, 0xa8a8a8, 0xdddddd, colour, 0x882255]
array half_heights[5] = [0.36, 0.22, 0.22, 0.4, 0.3]
lane(kind) = strcol(1) eq kind ? column(2) : NaN
# Returns the end of a bar, moved to the right if the bar would be too thin to see.
visible_end(start, end) = end - start > length / 400 ? end : start + length / 400
set style fill solid noborder
plot for [k = 1:4 + has_locks] $spans \
        using ($3 / unit):(y = lane(word(kinds, k))):($3 / unit):(visible_end($3, $4) / unit): \
            (y - half_heights[k]):(y + half_heights[k]) \
        with boxxyerror title word(kinds, k) linecolor rgb shades[k]
