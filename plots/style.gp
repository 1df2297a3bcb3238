# Sets the style that all figures share, and runs a figure's own script twice: once for SVG and once
# for PNG. `bench plot` sets the variables that the script lists at its top, and also these:
#   title_text, machine, basis    the three lines above the figure
#   stem                          the path of the output files, without .svg or .png
#   scripts, script               the folder of the scripts, and the name of the one to run
set encoding utf8
width = 900
grey = 0x666666
# These are the margins above and below the plot itself, in pixels.
above = 84.0
below = 66.0

# decades(axis, scale) returns the command that makes an axis logarithmic and labels its powers of
# ten. `scale` is 'time', for nanoseconds, or 'count'.
time_tic(power) = sprintf('%d %s', 10**(power % 3), word('ns µs ms s', power / 3 + 1))
count_tic(power) = sprintf('%d%s', 10**(power % 3), power < 3 ? '' : word('k M G', power / 3))
tic(scale, power) = scale eq 'time' ? time_tic(power) : count_tic(power)
decades(axis, scale) = sprintf("set logscale %s; set %stics 1, 10; set format %s ''; \
    do for [p = 0:11] { set %stics add (tic('%s', p) 10.0**p) }", axis, axis, axis, axis, scale)

do for [kind in 'svg png'] {
    reset
    font_of(face, pixels) = sprintf('%s,%g', face, kind eq 'svg' ? pixels : 0.75 * pixels)
    title_pixels = strlen(title_text) > 90 ? 1530.0 / strlen(title_text) : 17
    # A figure's script sets `height`, in pixels, and then runs `eval canvas` to start the figure.
    canvas = "if (kind eq 'svg') { \
            set terminal svg size width, height dynamic font 'sans,13' background 'white' noenhanced \
        } else { \
            set terminal pngcairo size 1.5 * width, 1.5 * height font 'sans,9.75' fontscale 1.5 \
                linewidth 1.5 pointscale 1.5 noenhanced \
        }; \
        set output stem . '.' . kind; \
        set label title_text at screen 0.015, screen 1 - 20.0 / height font font_of('', title_pixels); \
        set label machine at screen 0.015, screen 1 - 42.0 / height textcolor rgb grey; \
        set label basis at screen 0.015, screen 1 - 60.0 / height textcolor rgb grey; \
        set tmargin at screen 1 - above / height; \
        set bmargin at screen below / height"
    set border 3 linecolor rgb grey
    set tics nomirror out scale 0.6, 0.3 textcolor rgb 'black'
    set grid linetype 1 linecolor rgb 0xe4e4e4
    load scripts . '/' . script
    unset output
}
