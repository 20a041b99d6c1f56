// Jolt's start-up, which is shared by the whole process.
#include "backend/jolt.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/PhysicsMaterialSimple.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/RegisterTypes.h>

#include <mutex>

using namespace JPH;

#ifdef __EMSCRIPTEN__
// A web page downloads whatever is registered. So these are only the shapes that Sinew makes, in the order in which
// Jolt registers them, since a later one overrides an earlier.
static void register_types() {
    if (PhysicsMaterial::sDefault != nullptr)
        return;
    CollisionDispatch::sInit();
    CompoundShape::sRegister();
    ConvexShape::sRegister();
    StaticCompoundShape::sRegister();
    PlaneShape::sRegister();
    SphereShape::sRegister();
    BoxShape::sRegister();
    CapsuleShape::sRegister();
    CylinderShape::sRegister();
    MeshShape::sRegister();
    ConvexHullShape::sRegister();
    HeightFieldShape::sRegister();
    RotatedTranslatedShape::sRegister();
    OffsetCenterOfMassShape::sRegister();
    PhysicsMaterial::sDefault = new PhysicsMaterialSimple("Default", Color::sGrey);
}
#else
static void register_types() {
    if (!Factory::sInstance)
        Factory::sInstance = new Factory;
    if (!Factory::sInstance->Find("BoxShapeSettings"))
        RegisterTypes();
}
#endif

// A host that uses Jolt itself may have done any of these steps, or have undone them since the last world.
const char *backend_start(void) {
    static std::mutex starting;
    std::lock_guard<std::mutex> lock(starting);
    if (!VerifyJoltVersionID())
        return "the loaded Jolt library differs in version or build options from the one Sinew was built against";
    if (!Allocate)
        RegisterDefaultAllocator();
    register_types();
    return nullptr;
}
