# Draws a row for each case, with its time and the interval on a log scale.
# It needs the variables of row-names.gp, except row_pixels, and also these:
#   x_label             the title of the axis
#   value, low, high    arrays of each time and its interval, in nanoseconds; 0 if there is no time
#   note, colour        arrays of the text above each dot, and of the dot's colour
row_pixels = 32
load scripts . '/row-names.gp'
set rmargin at screen 0.97

least = 1e300; most = 0
do for [i = 1:rows] {
    if (value[i] > 0 && low[i] < least) { least = low[i] }
    if (high[i] > most) { most = high[i] }
}
if (most == 0) { least = most = 1 }
margin = (most / least)**0.06 * 1.3
start = least / margin; end = most * margin
eval decades('x', 'time')
if (end / start < 100) {
    # The range is too narrow to be labelled by powers of ten alone, so add tics between them.
    do for [p = 0:11] { do for [m in end / start < 6 ? '1.5 2 3 5 7' : '2 5'] {
        set xtics add (sprintf('%g %s', m * 10.0**(p % 3), word('ns µs ms s', p / 3 + 1)) m * 10.0**p)
    } }
}
set xrange [start : end]
unset key
set xlabel x_label

# Each note is centred above its dot, but is moved inward if it would stick out of the figure.
do for [i = 1:rows] {
    at = value[i] > 0 ? log(value[i] / start) / log(end / start) : 0
    half_width = 3.6 * strlen(note[i]) / (width * (0.97 - left))
    at = at < half_width ? half_width : at > 1.02 - half_width ? 1.02 - half_width : at
    set label note[i] at graph at, first place[i] - (value[i] > 0 ? 0.4 : 0) center \
        textcolor rgb 0x444444 font font_of('', 12)
}
plot value using (value[$1] > 0 ? value[$1] : NaN):(place[$1]):(low[$1]):(high[$1]):(colour[$1]) \
    with xerrorbars pointtype 7 pointsize 0.8 linewidth 1.5 linecolor rgb variable
