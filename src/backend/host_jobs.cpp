#include "backend/host_jobs.hpp"

#include <utility>

using namespace JPH;

HostJobs::HostJobs(const snw_tasks &hook, uint32_t thread_count)
    : JobSystemWithBarrier(cMaxPhysicsBarriers), tasks(hook) {
    pool.Init(cMaxPhysicsJobs, cMaxPhysicsJobs);
    queue.reserve(cMaxPhysicsJobs);
    for (uint32_t worker = 1; worker < thread_count; worker++)
        helpers.push_back({this, worker, nullptr});
}

JobHandle HostJobs::CreateJob(const char *name, ColorArg colour, const JobFunction &function, uint32 dependency_count) {
    Job *job = &pool.Get(pool.ConstructObject(name, colour, this, function, dependency_count));
    JobHandle handle(job);
    if (dependency_count == 0)
        QueueJob(job);
    return handle;
}

// Every job also belongs to a barrier, whose waiting thread runs it unless a helper has.
void HostJobs::QueueJob(Job *job) {
    if (!is_on_shift)
        return;
    job->AddRef();
    std::lock_guard<std::mutex> lock(queue_lock);
    queue.push_back(job);
    waiting_count++;
}

void HostJobs::QueueJobs(Job **batch, uint count) {
    for (uint i = 0; i < count; i++)
        QueueJob(batch[i]);
}

void HostJobs::FreeJob(Job *job) {
    pool.DestructObject(job);
}

JobSystem::Job *HostJobs::take_job() {
    if (waiting_count == 0)
        return nullptr;
    std::lock_guard<std::mutex> lock(queue_lock);
    if (taken_count == queue.size())
        return nullptr;
    waiting_count--;
    return queue[taken_count++];
}

void HostJobs::help(void *helper) {
    const Helper &self = *static_cast<Helper *>(helper);
    HostJobs &jobs = *self.owner;
    // A host may run a task at once, on the thread that would have to end the shift.
    if (std::this_thread::get_id() == jobs.leader)
        return;
    uint32_t own_index = std::exchange(worker_index, self.worker);
    while (jobs.is_on_shift) {
        Job *job = jobs.take_job();
        if (job == nullptr) {
            std::this_thread::yield();
            continue;
        }
        job->Execute();
        job->Release();
    }
    worker_index = own_index;
}

HostJobs::Shift::Shift(HostJobs *system) : jobs(system) {
    if (jobs == nullptr)
        return;
    jobs->leader = std::this_thread::get_id();
    jobs->is_on_shift = true;
    for (Helper &helper : jobs->helpers)
        helper.task = jobs->tasks.start(jobs->tasks.context, help, &helper);
}

HostJobs::Shift::~Shift() {
    if (jobs == nullptr)
        return;
    jobs->is_on_shift = false;
    for (const Helper &helper : jobs->helpers)
        jobs->tasks.finish(jobs->tasks.context, helper.task);
    while (Job *job = jobs->take_job())
        job->Release();
    jobs->queue.clear();
    jobs->taken_count = 0;
}
