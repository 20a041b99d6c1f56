// Loops on Jolt's threads, for the work that is ours.
#include "backend/host_jobs.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace {
constexpr uint32_t MOST_WORKERS = 64;
} // namespace

// Helpers that stay up between loops: waking a thread takes longer than most of a tick's loops do.
struct backend::Team {
    // Each worker has its own run of items, which stays in its cache from tick to tick, and then helps the others.
    void work(uint32_t worker) {
        for (uint32_t k = 0; k < size; k++) {
            Share &share = shares[(worker + k) % size];
            for (size_t item = share.next++; item < share.end; item = share.next++)
                task(context, item, worker);
        }
    }

    void help(uint32_t worker) {
        present++;
        for (uint32_t last_loop = 0; !is_dismissed;) {
            uint32_t loop = open_loop;
            if (loop == 0 || loop == last_loop) {
                std::this_thread::yield();
                continue;
            }
            helping++;
            if (open_loop == loop)
                work(worker);
            helping--;
            last_loop = loop;
        }
        present--;
    }

    // It waits only for helpers that have joined in, so one that never gets a core holds nothing up.
    void lead(size_t count) {
        for (uint32_t worker = 0; worker < size; worker++) {
            shares[worker].next = count * worker / size;
            shares[worker].end = count * (worker + 1) / size;
        }
        open_loop = ++loops;
        work(0);
        open_loop = 0;
        while (helping > 0)
            std::this_thread::yield();
    }

    struct alignas(JPH_CACHE_LINE_SIZE) Share {
        std::atomic<size_t> next{0};
        size_t end = 0;
    } shares[MOST_WORKERS];
    std::atomic<uint32_t> open_loop{0}, helping{0}, present{0};
    std::atomic<bool> is_dismissed{false};
    uint32_t size = 0, loops = 0;
    backend_task *task = nullptr;
    void *context = nullptr;
};

void backend_with_team(backend *engine, size_t most_items, void (*run)(void *context), void *context) {
    auto size = uint32_t(std::min({most_items, size_t(engine->workers.size()), size_t(MOST_WORKERS)}));
    if (size <= 1 || engine->team != nullptr) {
        run(context);
        return;
    }
    HostJobs::Shift shift(engine->host_jobs);
    backend::Team team;
    team.size = size;
    engine->team = &team;
    JPH::JobSystem::Barrier *barrier = engine->jobs->CreateBarrier();
    for (uint32_t worker = 1; worker < size; worker++)
        barrier->AddJob(engine->jobs->CreateJob("help", JPH::Color::sGreen, [&team, worker] { team.help(worker); }));
    run(context);
    team.is_dismissed = true;
    // They leave at once, and the barrier would put this thread to sleep for far longer.
    while (team.present > 0)
        std::this_thread::yield();
    engine->jobs->WaitForJobs(barrier);
    engine->jobs->DestroyBarrier(barrier);
    engine->team = nullptr;
}

void backend_parallel_for(backend *engine, size_t count, backend_task *task, void *context) {
    struct Loop {
        backend *engine;
        size_t count;
        backend_task *task;
        void *context;
    } loop = {engine, count, task, context};
    auto run = [](void *argument) {
        const Loop &self = *static_cast<Loop *>(argument);
        backend::Team *team = self.count > 1 ? self.engine->team : nullptr;
        for (size_t item = 0; team == nullptr && item < self.count; item++)
            self.task(self.context, item, 0);
        if (team == nullptr)
            return;
        team->task = self.task;
        team->context = self.context;
        team->lead(self.count);
    };
    backend_with_team(engine, count, run, &loop);
}
