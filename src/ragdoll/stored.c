#include "ragdoll/stored.h"

#include "ragdoll/balance/stored.h"
#include "ragdoll/ragdoll.h"
#include "skeleton/stored.h"

#include <stdio.h>

static const stored_layout MAP = STORED_LAYOUT(
    rig_map, STORED(rig_map, bone_bodies, bones, parents, offsets, body_count, pelvis_height_m, untwists_hips));
static const stored_layout SEAM = STORED_LAYOUT(clip_seam, STORED(clip_seam, start_s, end_s, onward));
static const stored_layout PLAYBACK =
    STORED_LAYOUT(clip_playback, STORED(clip_playback, speed, fade_s, fade_left_s, turns, shift_m, drift_m_s),
                  STORED(clip_playback, foot_lifts_m, loops, is_cut), STORED_PART(clip_playback, seam, SEAM));
static const stored_layout STATE =
    STORED_LAYOUT(ragdoll, STORED(ragdoll, body_count, mode, owner, support_n, support_n_m, has_target, plays_clip),
                  STORED(ragdoll, clip_time_s, goal_left_s, blend_left_s), STORED_PART(ragdoll, map, MAP));
static const stored_layout BODY =
    STORED_LAYOUT(ragdoll_body, STORED(ragdoll_body, start, target, goal, strength, motion));
static const stored_layout JOINT = STORED_LAYOUT(ragdoll_joint, STORED(ragdoll_joint, parent, child),
                                                 STORED_KIND(ragdoll_joint, strength_n_m, STORED_UNCHECKED));

static void store_ragdoll(stored_writer *writer, const snw_world *world, const void *item) {
    (void)world;
    const ragdoll *self = item;
    stored_put_text(writer, "name", self->name);
    stored_put_integer(writer, "character", self->character);
    stored_put_integer(writer, "has_clip", self->clip != NULL);
    stored_put(writer, "state", &STATE, self);
    if (self->map.body_count) {
        if (self->balance.tuning.get_up_from_front)
            stored_put_integer(writer, "get_up_from_front", 1);
        if (self->balance.tuning.get_up_from_back)
            stored_put_integer(writer, "get_up_from_back", 1);
        stored_put(writer, "playback", &PLAYBACK, &self->playback);
        stored_put_changes(writer, "balance", &STORED_BALANCE, &self->balance,
                           &(balance_state){.tuning = DEFAULT_BALANCE_TUNING, .pace = 1});
    }
    stored_put_list(writer, "bodies", &BODY, self->bodies, (size_t)self->link_count);
    stored_put_list(writer, "joints", &JOINT, self->joints, (size_t)self->joint_count);
    store_whole_skeleton(writer, self->frame);
}

void store_ragdolls(stored_writer *writer, const snw_world *world) {
    world_store_table(writer, "ragdolls", find_ragdoll_table(world), store_ragdoll, world);
}

static bool is_index(int index, int count) {
    return index >= 0 && index < count;
}

static bool is_consistent(const ragdoll *self) {
    const rig_map *map = &self->map;
    const clip_seam *seam = &self->playback.seam;
    bool fits = (seam->end_s == 0 || (seam->start_s >= 0 && seam->start_s < seam->end_s)) &&
                is_index(self->body_count - 1, self->link_count) &&
                (unsigned)self->mode <= (map->body_count ? SNW_RAGDOLL_BALANCED : SNW_RAGDOLL_KEYFRAMED) &&
                is_usable_balance(&self->balance, self->mode) && self->playback.speed >= 0 &&
                self->playback.fade_left_s <= self->playback.fade_s &&
                (map->body_count ? map->body_count == self->link_count : !self->clip) &&
                map->body_count <= SNW_BODY_BONE_COUNT && (self->clip || !self->plays_clip);
    for (int k = 0; k < self->joint_count; k++)
        fits &= is_index(self->joints[k].parent, self->link_count) &&
                is_index(self->joints[k].child, self->link_count) && self->joints[k].strength_n_m >= 0;
    for (int bone = 0; fits && map->body_count && bone < SNW_BONE_COUNT; bone++)
        fits = is_index(map->bone_bodies[bone], map->body_count);
    for (int body = 0; fits && body < map->body_count; body++)
        fits = body == 0 ? map->bones[0] == SNW_BONE_HIPS
                         : is_index(map->parents[body], body) && (unsigned)map->bones[body] < SNW_BODY_BONE_COUNT;
    return fits;
}

static const snw_clip *borrow_clip(world_loader *loader, snw_ragdoll_id id, const char *name) {
    const snw_stored_world_def *source = loader->source;
    const snw_clip *clip = source->find_clip ? source->find_clip(source->context, id, name) : NULL;
    if (!clip)
        loader->reader->status = error_set(loader->reader->error, SNW_BAD_ARGUMENT,
                                           "ragdoll '%.120s' was saved with a clip, and find_clip gives none", name);
    return clip;
}

static const snw_clip *borrow_get_up(world_loader *loader, stored_value stored, snw_ragdoll_id id, const char *owner,
                                     const char *key) {
    if (!stored_get(loader->reader, stored, key))
        return NULL;
    char name[RAGDOLL_NAME_SIZE + sizeof ".get_up_from_front"];
    snprintf(name, sizeof name, "%s.%s", owner, key);
    return borrow_clip(loader, id, name);
}

static void load_ragdoll(world_loader *loader, stored_value stored, uint32_t slot, uint32_t generation) {
    stored_reader *reader = loader->reader;
    const char *name = stored_text(reader, stored_get(reader, stored, "name"));
    uint32_t character = stored_integer(reader, stored_get(reader, stored, "character"));
    skeleton *frame = load_whole_skeleton(loader, stored, name, character, RAGDOLL_DRIVE_COUNT);
    if (!frame)
        return;
    ragdoll *self = ragdoll_allocate(loader->world, name, skeleton_link_count(frame), skeleton_joint_count(frame));
    if (!self) {
        stored_accept(reader, stored, error_no_memory(reader->error, "a ragdoll"));
        return;
    }
    world_table_put(start_ragdoll_table(loader->world), slot, self);
    self->frame = frame;
    self->character = character;
    for (int i = 0; i < self->link_count; i++)
        self->ids[i] = skeleton_link_body(frame, i);
    stored_take(reader, stored, "state", &STATE, self);
    stored_take(reader, stored, "playback", &PLAYBACK, &self->playback);
    stored_take(reader, stored, "balance", &STORED_BALANCE, &self->balance);
    stored_take_list(reader, stored, "bodies", &BODY, self->bodies, (size_t)self->link_count);
    stored_take_list(reader, stored, "joints", &JOINT, self->joints, (size_t)self->joint_count);
    snw_ragdoll_id id = {slot, generation};
    if (stored_integer(reader, stored_get(reader, stored, "has_clip")))
        self->clip = borrow_clip(loader, id, self->name);
    self->balance.tuning.get_up_from_front = borrow_get_up(loader, stored, id, self->name, "get_up_from_front");
    self->balance.tuning.get_up_from_back = borrow_get_up(loader, stored, id, self->name, "get_up_from_back");
    if (stored_require(reader, stored, is_consistent(self), "a ragdoll's parts do not fit together") &&
        self->map.body_count)
        figure_measure(loader->world, &self->map, self->ids, &self->build);
}

void load_ragdolls(world_loader *loader) {
    world_load_table(loader, "ragdolls", start_ragdoll_table, load_ragdoll);
}
