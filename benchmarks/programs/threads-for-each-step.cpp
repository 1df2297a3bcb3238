/* Symptom: a simulation with std::thread is slower than without.
 * Cause:   it makes and joins its threads in every time step.
 * Answer:  dispatch */
#include <cstdio>
#include <string>
#include <thread>
#include <vector>
int main(int argc, char **argv)
{
    const size_t count = argc > 1 ? std::stoul(argv[1]) : 1;
    std::vector<double> heat(4000, 1.0);
    for (int step = 0; step < 4000; step++) {
        std::vector<std::thread> threads;
        threads.reserve(count);
        const auto advance = [&](size_t part) {
            for (size_t i = heat.size() * part / count; i < heat.size() * (part + 1) / count; i++)
                heat[i] = heat[i] * 0.999 + 0.002;
        };
        for (size_t part = 0; part < count; part++)
            threads.emplace_back(advance, part); /* here */
        for (std::thread &thread : threads)
            thread.join(); /* here */
    }
    printf("%.6f\n", heat[7]);
}
