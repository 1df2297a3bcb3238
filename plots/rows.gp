# A row for each case: its median and interval, on a log scale of time.
# Takes rows, groups_above, and arrays group, name, note, place, colour, value, low, high.
# A value of 0 is a case with no time.
height = 130 + (rows > 10 ? 18 : 30) * (place[rows] + 0.5)
eval canvas

least = 1e300; most = 0; name_width = 0; group_width = 0
do for [i = 1:rows] {
    if (value[i] > 0 && low[i] < least) { least = low[i] }
    if (high[i] > most) { most = high[i] }
    if (strlen(name[i]) > name_width) { name_width = strlen(name[i]) }
    if (!groups_above && strlen(group[i]) > group_width) { group_width = strlen(group[i]) }
}
left = (30 + 8.0 * (name_width + group_width)) / width
set lmargin at screen (left < 0.5 ? left : 0.5)
set rmargin at screen 0.97

# Room on the right for the notes.
start = 0.9 * 10.0**floor(log10(least))
set xrange [start : start * (2 * most / start)**1.3]
set yrange [place[rows] + 0.8 : 0.2]
eval decades('x', 'time')
unset ytics
unset key
set xlabel 'median time of a run, with its 95% interval (log scale)'

do for [i = 1:rows] {
    set label name[i] at graph 0, first place[i] right offset -0.7, 0
    set label group[i] at screen 0.015, first place[i] - groups_above font 'sans Bold'
    set label micro(note[i]) at first (value[i] > 0 ? high[i] : most), first place[i] offset 1.2, 0 \
        textcolor rgb grey
}
plot value using (value[$1] > 0 ? value[$1] : NaN):(place[$1]):(low[$1]):(high[$1]):(colour[$1]) \
    with xerrorbars pointtype 7 pointsize 0.8 linewidth 1.5 linecolor rgb variable
