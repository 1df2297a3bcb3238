// A program whose loop does not return from an item. tests/commands/libsteal.sh runs it as
//
//     leaving_loop throw|exit|catch caller|helper
//
// It ends with status 0 only if the loop ended, and no helper was still inside it then.
#include <atomic>
#include <stdexcept>
#include <string>
#include <thread>

#include "libsteal/steal.h"

namespace
{

struct Loop {
    std::string how;
    bool on_caller;
    std::atomic<int> helpers_inside{0};
    std::atomic<bool> leaving{false};
};

void leave(const std::string &how)
{
    if (how == "exit")
        pthread_exit(nullptr);
    try {
        throw std::runtime_error("thrown by an item");
    } catch (const std::runtime_error &) {
        if (how != "catch")
            throw;
    }
}

void run(void *context, size_t, size_t, int worker)
{
    Loop &loop = *static_cast<Loop *>(context);
    loop.helpers_inside += worker != 0;
    if ((worker == 0) == loop.on_caller && !loop.leaving) {
        while (loop.helpers_inside == 0)
            std::this_thread::yield();
        loop.leaving = true;
        leave(loop.how);
    }
    while (!loop.leaving)
        std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    loop.helpers_inside -= worker != 0;
}

} // namespace

int main(int argc, char **argv)
{
    steal_pool *pool = steal_create(2);
    if (argc != 3 || !pool)
        return 2;
    Loop loop{argv[1], std::string(argv[2]) == "caller"};
    std::thread([&] {
        try {
            steal_for(pool, 8, 1, run, &loop);
        } catch (const std::runtime_error &) {
            loop.helpers_inside = -1;
        }
    }).join();
    int status = loop.helpers_inside != 0;
    steal_destroy(pool);
    return status;
}
