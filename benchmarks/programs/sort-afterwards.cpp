/* Symptom: a program with std::async gains little.
 * Cause:   it sorts the results on one thread.
 * Answer:  serial */
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <future>
#include <string>
#include <vector>
int main(int argc, char **argv)
{
    const size_t count = argc > 1 ? std::stoul(argv[1]) : 1;
    std::vector<double> scores(2500000);
    std::vector<std::future<void>> parts;
    const auto score = [&](size_t part) {
        for (size_t i = scores.size() * part / count; i < scores.size() * (part + 1) / count; i++)
            scores[i] = std::sin(static_cast<double>(i)) * std::cos(static_cast<double>(i) / 3);
    };
    for (size_t part = 0; part < count; part++)
        parts.push_back(std::async(std::launch::async, score, part));
    for (std::future<void> &part : parts)
        part.get();
    std::sort(scores.begin(), scores.end()); /* here */
    printf("%.9f\n", scores[scores.size() / 3]);
}
