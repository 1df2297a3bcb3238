# Words the results of check.sh. An invocation is the JSON of `bench advise`, with the kernel's name,
# the seconds that the advice took, and in `plain` the speed-ups of the plain program.

def shown: if . == null then "-" else . * 100 | round / 100 | tostring end;
def median: sort | if length == 0 then null else (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2 end;
def verdict(measured; met): if measured | not then "not measured" elif met then "met" else "MISSED" end;

def row:
    "\(.kernel): \([.strategy, .schedule, .chunk, .environment] | map(values | tostring) | join(" ")), in \(.seconds | shown) s\n"
    + "    said, plain: hot \(.speedup | shown), \(.plain.hot | shown); once \(.speedup_once | shown), \(.plain.once | shown)\n"
    + "    from \(.from_items | shown) items (\(.from_items_low | shown) to \(.from_items_high | shown)), plain \(.plain.least | shown);"
    + " after idling from \(.from_items_idle | shown), plain \(.plain.idle | shown)";

# Judges the kernel whose stated speed-up is furthest from the plain program's, by its median.
def agreement(name; said; plain; limit):
    [group_by(.kernel)[] | {kernel: .[0].kernel, ratio: (map(select(.code) | said / plain) | median)}
        | select(.ratio) | .percent = (100 * (.ratio - 1) | fabs)] | max_by(.percent)
    | "1. The stated speed-up, \(name), within \(limit)%: at worst \(.percent | shown)% (\(.kernel // "-")): \(verdict(.; .percent <= limit))";

# The conditions are hot and once at the loop's own size, and hot and idle at the break-even sizes.
def losses:
    [.[] | select(.code) | .kernel as $kernel | .speedup_once as $once | .plain | to_entries[]
        | select(.value and (.key != "once" or $once >= 1)) | .key = "\($kernel) \(.key)"]
    | map(select(.value < 1 / 1.05) | "\(.key) \(.value | shown)") as $lost
    | "2. Advised code over 5% slower where it was said to pay, none: \($lost | length) of \(length)"
      + " \($lost | tojson): \(verdict(length > 0; $lost == []))";

# A size repeats if it is within a factor of 2 of the median, or its own range holds the median.
def repeats:
    [group_by(.kernel)[] | (map(.from_items | values) | median) as $median | select($median and length > 1)
        | {kernel: .[0].kernel, of: length, good: map(select(.from_items)
            | select((.from_items <= 2 * $median and 2 * .from_items >= $median)
                or (.from_items_low <= $median and (.from_items_high // infinite) >= $median))) | length}]
    | min_by(.good / .of)
    | "3. The hot break-even size repeats, 9 times in 10: at worst \(.good | shown) in \(.of | shown) (\(.kernel // "-")): \(verdict(.; .good >= 0.9 * .of))";

def duration:
    map(select(.sequential_ns <= 1e6)) | max_by(.seconds)
    | "4. Time for a loop of 1 ms or less, 15 s: at worst \(.seconds | shown) s (\(.kernel // "-")): \(verdict(.; .seconds <= 15))";

def targets:
    "", agreement("hot"; .speedup; .plain.hot; 15), agreement("once"; .speedup_once; .plain.once; 25),
    losses, repeats, duration;
