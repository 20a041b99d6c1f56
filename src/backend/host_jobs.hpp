// Jolt's jobs on the host's task hook.
//
// A host's pool may be busy for a whole frame, so no job is tied to a task. Each task takes jobs from one queue until
// the shift ends, and the stepping thread runs whatever they leave.
#ifndef SINEW_BACKEND_HOST_JOBS_HPP
#define SINEW_BACKEND_HOST_JOBS_HPP

#include "backend/jolt.hpp"

#include <Jolt/Core/FixedSizeFreeList.h>
#include <Jolt/Core/JobSystemWithBarrier.h>

#include <mutex>
#include <thread>

class HostJobs final : public JPH::JobSystemWithBarrier {
  public:
    JPH_OVERRIDE_NEW_DELETE

    // The host's tasks help for as long as this lives. With no job system it does nothing.
    class Shift {
      public:
        explicit Shift(HostJobs *system);
        Shift(const Shift &) = delete;
        Shift &operator=(const Shift &) = delete;
        ~Shift();

      private:
        HostJobs *jobs;
    };

    HostJobs(const snw_tasks &hook, uint32_t thread_count);
    int GetMaxConcurrency() const override { return int(helpers.size()) + 1; }
    JobHandle CreateJob(const char *name, JPH::ColorArg colour, const JobFunction &function,
                        JPH::uint32 dependency_count) override;

  private:
    struct Helper {
        HostJobs *owner;
        uint32_t worker;
        void *task;
    };

    void QueueJob(Job *job) override;
    void QueueJobs(Job **batch, JPH::uint count) override;
    void FreeJob(Job *job) override;
    Job *take_job();
    static void help(void *helper);

    snw_tasks tasks;
    JPH::Array<Helper> helpers;
    JPH::FixedSizeFreeList<Job> pool;
    std::mutex queue_lock;
    JPH::Array<Job *> queue;
    size_t taken_count = 0;
    std::atomic<size_t> waiting_count{0};
    std::atomic<bool> is_on_shift{false};
    std::thread::id leader;
};

#endif
