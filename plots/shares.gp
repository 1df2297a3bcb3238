# Draws a stacked bar for each case, which shows where the CPUs' time went.
# It needs the variables of row-names.gp, except row_pixels, and also these:
#   part_count          how many of the `parts` below the bars have
#   share               an array with that many fractions for each row, in the order of `parts`
#   note                an array of the text to the right of each bar
row_pixels = 26
# This figure needs a larger bottom margin than the others, for its key.
below = 74.0 + 18 * part_count / 4
load scripts . '/row-names.gp'
below = 66.0
set rmargin at screen 0.85
set xrange [0 : 100]
set xtics 0, 20
set format x '%g%%'
set xlabel "share of the CPUs' time"
set key at screen 0.5, screen 8.0 / height center bottom vertical maxrows part_count / 4 Left reverse samplen 2
set style fill solid noborder

parts = 'work contention imbalance dispatch serial lock blocking added_work'
array shades[8] = [0x009e73, 0xd55e00, 0xf0c54a, 0x8a94a6, 0x0072b2, 0x882255, 0x332288, 0xcc79a7]
# Returns the sum of the first k shares of row i, in percent.
upto(i, k) = 100 * (sum [j = 1:k] share[part_count * (i - 1) + j])
do for [i = 1:rows] {
    set label note[i] at graph 1, first place[i] offset 1, 0 textcolor rgb 0x444444
    do for [k = 1:part_count] {
        if (upto(i, k) - upto(i, k - 1) >= 7) {
            set label sprintf('%.0f%%', upto(i, k) - upto(i, k - 1)) center front \
                at (upto(i, k) + upto(i, k - 1)) / 2, place[i] font font_of('', 12) \
                textcolor rgb (k == 3 ? 'black' : 'white')
        }
    }
}
plot for [k = 1:part_count] place using (0):(place[$1]):(upto(int($1), k - 1)):(upto(int($1), k)): \
        (place[$1] - 0.38):(place[$1] + 0.38) \
    with boxxyerror title word(parts, k) linecolor rgb shades[k]
