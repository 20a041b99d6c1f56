#include "backend/awake_links.hpp"

#include <algorithm>

using namespace JPH;

namespace {

// Covers the rounding of a position 10 km out.
constexpr float BOUNDS_MARGIN_M = 0.002F;

void keep_pose(BodySlot &link, const snw_pose &pose) {
    link.link_origin = to_jolt(pose.position);
    link.link_rotation = to_jolt(pose.rotation);
}

void fit_bounds(backend &engine, LinkSet &set) {
    AABox bounds;
    for (uint32_t slot = set.first_slot; slot != NO_INDEX; slot = engine.slots[slot].next_link)
        bounds.Encapsulate(AABox(engine.slots[slot].link_origin, engine.slots[slot].link_radius));
    set.bounds = bounds;
}

void number_links(backend &engine, uint32_t first_slot, uint32_t set) {
    for (uint32_t slot = first_slot; slot != NO_INDEX; slot = engine.slots[slot].next_link)
        engine.slots[slot].link_set = set;
}

} // namespace

void backend_move_links(backend *engine, const uint32_t *slots, const snw_pose *poses, size_t count) {
    for (size_t i = 0; i < count; i++)
        keep_pose(engine->slots[slots[i]], poses[i]);
    if (count > 0 && is_in_link_set(*engine, slots[0]))
        fit_bounds(*engine, engine->link_sets[engine->slots[slots[0]].link_set]);
}

void backend_list_moved_links(backend *engine, const uint32_t *slots, size_t count) {
    if (count == 0 || is_in_link_set(*engine, slots[0]))
        return;
    // Walkers find scenery through Jolt.
    auto must_be_in_jolt = [engine](uint32_t slot) {
        return is_scenery(engine->body(slot)) || engine->body(slot).GetObjectLayer() == BACKEND_LAYER_LINK_ASLEEP;
    };
    if (std::any_of(slots, slots + count, must_be_in_jolt)) {
        for (size_t i = 0; i < count; i++)
            place_in_jolt(*engine, slots[i], engine->slots[slots[i]].link_origin,
                          engine->slots[slots[i]].link_rotation);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        BodySlot &link = engine->slots[slots[i]];
        AABox local = link.body->GetShape()->GetLocalBounds();
        local.Translate(link.body->GetShape()->GetCenterOfMass());
        link.link_radius = Vec3::sMax(local.mMin.Abs(), local.mMax.Abs()).Length() + BOUNDS_MARGIN_M;
        link.link_set = uint32_t(engine->link_sets.size());
        link.next_link = i + 1 < count ? slots[i + 1] : NO_INDEX;
    }
    engine->link_sets.push_back({AABox(), slots[0]});
    fit_bounds(*engine, engine->link_sets.back());
}

void flush_link_poses(backend &engine, uint32_t slot) {
    uint32_t set = engine.slots[slot].link_set;
    if (set == NO_INDEX)
        return;
    uint32_t first_slot = engine.link_sets[set].first_slot;
    engine.link_sets[set] = engine.link_sets.back();
    number_links(engine, engine.link_sets[set].first_slot, set);
    engine.link_sets.pop_back();
    number_links(engine, first_slot, NO_INDEX);
    for (uint32_t link = first_slot; link != NO_INDEX; link = engine.slots[link].next_link)
        place_in_jolt(engine, link, engine.slots[link].link_origin, engine.slots[link].link_rotation);
}

void save_link_poses(const backend &engine, StateRecorder &recorder) {
    for (const LinkSet &set : engine.link_sets)
        for (uint32_t slot = set.first_slot; slot != NO_INDEX; slot = engine.slots[slot].next_link) {
            recorder.Write(slot);
            recorder.Write(engine.slots[slot].link_origin);
            recorder.Write(engine.slots[slot].link_rotation);
        }
    recorder.Write(NO_INDEX);
}

void restore_link_poses(backend &engine, StateRecorder &recorder) {
    for (const LinkSet &set : engine.link_sets)
        number_links(engine, set.first_slot, NO_INDEX);
    engine.link_sets.clear();
    for (uint32_t slot = NO_INDEX; recorder.Read(slot), slot != NO_INDEX;) {
        Vec3 origin;
        Quat rotation;
        recorder.Read(origin);
        recorder.Read(rotation);
        place_in_jolt(engine, slot, origin, rotation);
    }
}
