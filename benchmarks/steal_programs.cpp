// Loops from ordinary programs, and then the table that gives each shape its program and size.
#include "benchmarks/steal_programs.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>
#include <random>
#include <type_traits>
#include <utility>

#include "support/clock.h"

namespace
{

using reals = std::vector<double>;

// Returns numbers from 1 to 2, which are the same in every process.
reals noise(size_t count)
{
    std::minstd_rand random(1);
    reals values(count);
    for (double &value : values)
        value = 1 + static_cast<double>(random()) * 0x1p-31;
    return values;
}

template <typename Number> double sum(const std::vector<Number> &values)
{
    return std::accumulate(values.begin(), values.end(), 0.0);
}

// Four sweeps of a five-point stencil over a square.
struct jacobi : program {
    environment &env;
    size_t side;
    reals from = noise(side * side), to = from;

    jacobi(environment &env, int size) : env(env), side(scaled(env, size, 2))
    {
    }

    void step() override
    {
        for (int sweep = 0; sweep < 4; sweep++) {
            parallel(env, side - 2,
                     [n = side, in = from.data(), out = to.data()](size_t first, size_t end, int) {
                         for (size_t row = first + 1; row <= end; row++)
                             for (size_t i = row * n + 1; i < row * n + n - 1; i++)
                                 out[i] = 0.25 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
                     });
            from.swap(to);
        }
    }

    double answer() const override
    {
        return sum(from);
    }
};

// The Poisson equation on a square, with its matrix in compressed rows. The vectors have their
// usual names: x is the solution, r the residual, p the direction, and q the matrix times p.
struct poisson {
    environment &env;
    size_t rows;
    std::vector<unsigned> starts{0}, columns;
    reals entries, right_side = noise(rows);
    reals x = reals(rows), r = x, p = x, q = x;
    std::vector<slot> slots = std::vector<slot>(static_cast<size_t>(env.workers));

    poisson(environment &env, size_t side) : env(env), rows(side * side)
    {
        for (size_t i = 0; i < rows; i++) {
            // A column before the first wraps around, and so is left out too.
            for (size_t column : {i - side, i - 1, i, i + 1, i + side}) {
                if (column < rows) {
                    columns.push_back(static_cast<unsigned>(column));
                    entries.push_back(column == i ? 4 : -1);
                }
            }
            starts.push_back(static_cast<unsigned>(columns.size()));
        }
    }

    double dot(const reals &left, const reals &right)
    {
        parallel(env, rows,
                 [u = left.data(), v = right.data(), parts = slots.data()](size_t first, size_t end,
                                                                           int worker) {
                     double part = 0;
                     for (size_t i = first; i < end; i++)
                         part += u[i] * v[i];
                     parts[worker].sum += part;
                 });
        double total = 0;
        for (slot &each : slots)
            total += std::exchange(each.sum, 0);
        return total;
    }

    // Sets `to` to a times `from` plus b times `to`.
    void combine(double a, const reals &from, double b, reals &to) const
    {
        parallel(env, rows, [a, b, u = from.data(), v = to.data()](size_t first, size_t end, int) {
            for (size_t i = first; i < end; i++)
                v[i] = a * u[i] + b * v[i];
        });
    }

    void multiply()
    {
        parallel(env, rows, [this](size_t first, size_t end, int) {
            for (size_t i = first; i < end; i++) {
                double product = 0;
                for (unsigned k = starts[i]; k < starts[i + 1]; k++)
                    product += entries[k] * p[columns[k]];
                q[i] = product;
            }
        });
    }

    void solve(int iterations)
    {
        combine(0, right_side, 0, x);
        combine(1, right_side, 0, r);
        combine(1, right_side, 0, p);
        double error = dot(r, r);
        for (int i = 0; i < iterations; i++) {
            multiply();
            double distance = error / dot(p, q);
            combine(distance, p, 1, x);
            combine(-distance, q, 1, r);
            double old_error = std::exchange(error, dot(r, r));
            combine(1, r, error / old_error, p);
        }
    }
};

// Some iterations of conjugate gradients on each of several squares, all through the same loops.
struct conjugate_gradients : program {
    int iterations;
    std::vector<poisson> systems;

    conjugate_gradients(environment &env, int iterations, const std::vector<int> &sides)
        : iterations(iterations)
    {
        for (int side : sides)
            systems.emplace_back(env, scaled(env, side, 2));
    }

    void step() override
    {
        for (poisson &system : systems)
            system.solve(iterations);
    }

    double answer() const override
    {
        double total = 0;
        for (const poisson &system : systems)
            total += sum(system.x) + sum(system.p);
        return total;
    }
};

// The potential between bodies on a line. Row i has i terms.
struct triangle : program {
    environment &env;
    reals x, potentials = reals(x.size());

    triangle(environment &env, int bodies) : env(env), x(noise(scaled(env, bodies, 2)))
    {
    }

    void step() override
    {
        parallel(env, x.size(), [this](size_t first, size_t end, int) {
            for (size_t i = first; i < end; i++) {
                double potential = 0;
                for (size_t j = 0; j < i; j++)
                    potential += 1 / std::sqrt((x[i] - x[j]) * (x[i] - x[j]) + 0.01);
                potentials[i] = potential;
            }
        });
    }

    double answer() const override
    {
        return sum(potentials);
    }
};

// Gaussian elimination, whose loops shrink from all the rows to one.
struct elimination : program {
    environment &env;
    size_t rows;
    reals original = noise(rows * rows), matrix = reals(rows * rows);

    elimination(environment &env, int size) : env(env), rows(scaled(env, size, 3))
    {
    }

    void step() override
    {
        size_t n = rows;
        double *m = matrix.data();
        parallel(env, n, [n, m, from = original.data()](size_t first, size_t end, int) {
            for (size_t i = first; i < end; i++) {
                std::copy_n(from + i * n, n, m + i * n);
                m[i * n + i] += 2 * static_cast<double>(n); // So no pivoting is needed.
            }
        });
        for (size_t k = 0; k + 1 < n; k++)
            parallel(env, n - k - 1, [n, k, m](size_t first, size_t end, int) {
                for (size_t i = k + 1 + first; i < k + 1 + end; i++) {
                    double factor = m[i * n + k] /= m[k * n + k];
                    for (size_t j = k + 1; j < n; j++)
                        m[i * n + j] -= factor * m[k * n + j];
                }
            });
    }

    double answer() const override
    {
        return sum(matrix);
    }
};

// A picture of the Mandelbrot set, whose rows differ in cost.
struct mandelbrot : program {
    environment &env;
    size_t side;
    std::vector<int> image = std::vector<int>(side * side);

    mandelbrot(environment &env, int size) : env(env), side(scaled(env, size, 2))
    {
    }

    void step() override
    {
        parallel(env, side, [this](size_t first, size_t end, int) {
            for (size_t i = first * side; i < end * side; i++) {
                size_t row = i / side, column = i % side;
                double cx = 2.5 * static_cast<double>(column) / static_cast<double>(side) - 2;
                double cy = 1.6 * static_cast<double>(row) / static_cast<double>(side) - 0.3;
                int count = 0;
                for (double x = 0, y = 0; count < 64 && x * x + y * y < 4; count++)
                    y = 2 * std::exchange(x, x * x - y * y + cx) * y + cy;
                image[i] = count;
            }
        });
    }

    double answer() const override
    {
        return sum(image);
    }
};

// Shortest paths through layers that grow from one vertex to `widest`, and shrink again. Each
// vertex has four random edges from the layer before. `relabels` adds a second, lighter loop to
// each layer.
struct frontiers : program {
    environment &env;
    bool relabels;
    std::vector<size_t> sizes, starts{0};
    std::vector<unsigned> edges, distances;

    frontiers(environment &env, int widest, double growth, bool relabels)
        : env(env), relabels(relabels)
    {
        for (double size = widest * env.scale; size >= 1;) {
            sizes.insert(sizes.begin(), static_cast<size_t>(size));
            sizes.push_back(static_cast<size_t>(size));
            size /= growth;
        }
        std::minstd_rand random(1);
        for (size_t layer = 0; layer < sizes.size(); layer++) {
            for (size_t i = 0; i < 4 * sizes[layer]; i++) {
                size_t source = layer ? starts[layer - 1] + random() % sizes[layer - 1] : 0;
                edges.push_back(static_cast<unsigned>(source));
            }
            starts.push_back(starts.back() + sizes[layer]);
        }
        distances.resize(starts.back());
    }

    void step() override
    {
        for (size_t layer = 1; layer < sizes.size(); layer++) {
            unsigned *all = distances.data(), *own = all + starts[layer];
            const unsigned *sources = &edges[4 * starts[layer]];
            parallel(env, sizes[layer], [=](size_t first, size_t end, int) {
                for (size_t i = first; i < end; i++) {
                    unsigned best = UINT_MAX;
                    for (size_t k = 4 * i; k < 4 * i + 4; k++)
                        best = std::min(best, all[sources[k]] + sources[k] % 16);
                    own[i] = best;
                }
            });
            if (relabels)
                parallel(env, sizes[layer], [=](size_t first, size_t end, int) {
                    for (size_t i = first; i < end; i++)
                        own[i] += own[i] / 64;
                });
        }
    }

    double answer() const override
    {
        return sum(distances);
    }
};

// Gives each item a chain of `terms` terms of the logistic map, whose cost no cache affects.
[[gnu::noinline]] void logistic(double *out, size_t first, size_t end, int terms)
{
    for (size_t i = first; i < end; i++) {
        // The start stays below 1 for 9 million items.
        double value = 0.1 + static_cast<double>(i) * 1e-7;
        for (int k = 0; k < terms; k++)
            value = 3.7 * value * (1 - value);
        out[i] = value;
    }
}

// Most C++ wrappers pass every loop through one type such as this, and so through one function.
using any_body = std::function<void(size_t first, size_t end, int worker)>;

// Some cheap loops and then a costly one, all of one length.
template <bool through_one_function> struct in_turn : program {
    environment &env;
    int cheap_loops, terms;
    reals cheap = noise(scaled(env, 1000)), costly = cheap;

    in_turn(environment &env, int cheap_loops, int terms)
        : env(env), cheap_loops(cheap_loops), terms(terms)
    {
    }

    template <typename Body> void run(Body body)
    {
        parallel<std::conditional_t<through_one_function, any_body, Body>>(env, cheap.size(), body);
    }

    void step() override
    {
        for (int loop = 0; loop < cheap_loops; loop++)
            run([v = cheap.data()](size_t first, size_t end, int) {
                for (size_t i = first; i < end; i++)
                    v[i] = 0.5 * v[i] + 1;
            });
        run([v = costly.data(), count = terms](size_t first, size_t end, int) {
            logistic(v, first, end, count);
        });
    }

    double answer() const override
    {
        return sum(cheap) + sum(costly);
    }
};

// An outer loop over a few images, each with an inner loop over its rows.
struct nested : program {
    environment &env;
    std::vector<reals> images;

    nested(environment &env, const std::vector<int> &heights) : env(env)
    {
        for (int height : heights)
            images.emplace_back(scaled(env, height));
    }

    void step() override
    {
        parallel(env, images.size(), [this](size_t first_image, size_t end_image, int) {
            for (size_t i = first_image; i < end_image; i++)
                parallel(env, images[i].size(),
                         [rows = images[i].data()](size_t first, size_t end, int) {
                             logistic(rows, first, end, 300);
                         });
        });
    }

    double answer() const override
    {
        double total = 0;
        for (const reals &image : images)
            total += sum(image);
        return total;
    }
};

// Serial code, and then a loop. Only the loop is timed.
struct after_serial : program {
    environment &env;
    int64_t serial_ns;
    reals out;

    after_serial(environment &env, int serial_us, int items)
        : env(env), serial_ns(serial_us * INT64_C(1000)), out(scaled(env, items))
    {
    }

    void step() override
    {
        int64_t start = now_ns(), now = start;
        for (; now - start < serial_ns; now = now_ns())
            spin(1, 200);
        env.untimed_ns += now - start;
        parallel(env, out.size(),
                 [v = out.data()](size_t first, size_t end, int) { logistic(v, first, end, 64); });
    }

    double answer() const override
    {
        return sum(out);
    }
};

} // namespace

std::vector<shape> ordinary_shapes()
{
    using cg = conjugate_gradients;
    using sizes = std::vector<int>;
    return {
        {"jacobi-16K", "a stencil on 16 KB", maker<jacobi>(32)},
        {"jacobi-64K", "a stencil on 64 KB", maker<jacobi>(66)},
        {"jacobi-256K", "a stencil on 256 KB", maker<jacobi>(130)},
        {"jacobi-800K", "a stencil on 800 KB", maker<jacobi>(224)},
        {"jacobi-4M", "a stencil on 4 MB", maker<jacobi>(500)},
        {"jacobi-16M", "a stencil on 16 MB", maker<jacobi>(1000)},
        {"cg-1k", "conjugate gradients on 1,000 rows", maker<cg>(20, sizes{32})},
        {"cg-4k", "conjugate gradients on 4,000 rows", maker<cg>(20, sizes{64})},
        {"cg-16k", "conjugate gradients on 16,000 rows", maker<cg>(10, sizes{128})},
        {"cg-100k", "conjugate gradients on 100,000 rows", maker<cg>(5, sizes{316})},
        {"cg-4-sizes", "four systems in turn", maker<cg>(2, sizes{128, 64, 32, 16})},
        {"cg-7-sizes", "seven systems in turn", maker<cg>(2, sizes{128, 90, 64, 45, 32, 16, 8})},
        {"triangle-100", "100 rows of growing length", maker<triangle>(100)},
        {"triangle-1000", "1,000 rows of growing length", maker<triangle>(1000)},
        {"lu-200", "Gaussian elimination on 200 rows", maker<elimination>(200)},
        {"mandel-32", "the Mandelbrot set in 32 rows", maker<mandelbrot>(32)},
        {"mandel-256", "the Mandelbrot set in 256 rows", maker<mandelbrot>(256)},
        {"bfs-100k", "layers of 1 to 100,000 vertices", maker<frontiers>(100000, 3.0, false)},
        {"bfs-100k-2loops", "such layers, with two loops", maker<frontiers>(100000, 1.9, true)},
        {"function-1:1", "a cheap and a costly std::function", maker<in_turn<true>>(1, 64)},
        {"function-8:1", "8 cheap std::functions to a costly one", maker<in_turn<true>>(8, 24)},
        {"function-50:1", "50 cheap std::functions to a costly one", maker<in_turn<true>>(50, 64)},
        {"lambda-8:1", "8 cheap lambdas to a costly one", maker<in_turn<false>>(8, 24)},
        {"lambda-50:1", "50 cheap lambdas to a costly one", maker<in_turn<false>>(50, 64)},
        {"nested-1", "one outer item with an inner loop", maker<nested>(sizes{512})},
        {"nested-2", "two equal outer items", maker<nested>(sizes{512, 512})},
        {"nested-2-uneven", "a short and a long outer item", maker<nested>(sizes{128, 1024})},
        {"nested-3", "three equal outer items", maker<nested>(sizes{512, 512, 512})},
        {"serial-0.1ms-small", "400 items after serial code", maker<after_serial>(100, 400)},
        {"serial-0.5ms-tiny", "150 items after serial code", maker<after_serial>(500, 150),
         kind::long_serial},
        {"serial-0.5ms-small", "400 items after serial code", maker<after_serial>(500, 400),
         kind::long_serial},
        {"serial-1ms-medium", "2,000 items after serial code", maker<after_serial>(1000, 2000),
         kind::long_serial},
        {"serial-5ms-medium", "2,000 items after serial code", maker<after_serial>(5000, 2000),
         kind::long_serial},
        {"serial-5ms-large", "10,000 items after serial code", maker<after_serial>(5000, 10000),
         kind::long_serial},
        {"first-small", "one loop of 1,000 items", maker<after_serial>(0, 1000), kind::first_call},
        {QUOTED_FIRST_CALL, "one loop of 10,000 items", maker<after_serial>(0, 10000),
         kind::first_call},
        {"first-large", "one loop of 100,000 items", maker<after_serial>(0, 100000),
         kind::first_call},
    };
}
