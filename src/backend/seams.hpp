// Floors and walls that are made of flush pieces.
//
// Jolt tests each piece alone. A prop that slides over one piece therefore meets the edge of the next, and trips,
// although that edge is buried in a flat surface. Such a contact is given the surface's normal instead, or dropped
// where the prop is not over that piece at all. A ball that lies right on a seam keeps both of its contacts.
#ifndef SINEW_BACKEND_SEAMS_HPP
#define SINEW_BACKEND_SEAMS_HPP

#include "backend/jolt.hpp"

#include <Jolt/Physics/Collision/CollideShape.h>

#include <optional>

// The normal of the flat surface in which a hit on `fixed` is buried, if it is. The hit is relative to `origin`.
std::optional<JPH::Vec3> find_flush_normal(const backend &engine, const JPH::Body &fixed, JPH::RVec3Arg origin,
                                           const JPH::CollideShapeResult &hit);

// Passes hits on to another collector, with those on seams corrected.
class SeamCollector final : public JPH::CollideShapeCollector {
  public:
    SeamCollector(const backend &owner, const JPH::Shape &moving_shape, JPH::Mat44Arg moving_transform,
                  const JPH::Body &fixed_body, JPH::RVec3Arg hit_origin, JPH::CollideShapeCollector &next_collector)
        : transform(moving_transform), origin(hit_origin), engine(owner), shape(moving_shape), fixed(fixed_body),
          next(next_collector) {}

    void AddHit(const JPH::CollideShapeResult &hit) override;

  private:
    void add_flat_hit(JPH::CollideShapeResult hit, JPH::Vec3Arg surface);
    void add_round_hit(JPH::CollideShapeResult hit);

    JPH::Mat44 transform;
    JPH::RVec3 origin;
    const backend &engine;
    const JPH::Shape &shape;
    const JPH::Body &fixed;
    JPH::CollideShapeCollector &next;
};

#endif
