/* Box2D: boxes, balls and capsules fall into a bin. Its arithmetic is on small structs of floats, passed by value. */
#include "common.h"
#include "box2d/box2d.h"

enum { COLUMNS = 20, BODIES = 600, STEPS = 600 };

static void add_bin(b2WorldId world)
{
    b2BodyDef body = b2DefaultBodyDef();
    b2ShapeDef shape = b2DefaultShapeDef();
    b2BodyId bin = b2CreateBody(world, &body);
    b2Polygon walls[] = {
        b2MakeBox(16, 1),
        b2MakeOffsetBox(1, 30, (b2Vec2){-15, 30}, b2Rot_identity),
        b2MakeOffsetBox(1, 30, (b2Vec2){15, 30}, b2Rot_identity),
    };
    for (int i = 0; i < 3; i++)
        b2CreatePolygonShape(bin, &shape, &walls[i]);
}

static b2BodyId add_body(b2WorldId world, int number)
{
    b2BodyDef body = b2DefaultBodyDef();
    b2ShapeDef shape = b2DefaultShapeDef();
    body.type = b2_dynamicBody;
    body.position = (b2Vec2){1.3f * (number % COLUMNS) - 12.5f + (rng_next() % 16) / 64.0f, 2 + 1.2f * (number / COLUMNS)};
    b2BodyId id = b2CreateBody(world, &body);
    b2Polygon box = b2MakeBox(0.5f, 0.4f);
    if (number % 3 == 0)
        b2CreateCircleShape(id, &shape, &(b2Circle){{0, 0}, 0.45f});
    else if (number % 7 == 0)
        b2CreateCapsuleShape(id, &shape, &(b2Capsule){{-0.25f, 0}, {0.25f, 0}, 0.25f});
    else
        b2CreatePolygonShape(id, &shape, &box);
    return id;
}

int main(void)
{
    static b2BodyId bodies[BODIES];
    b2WorldDef settings = b2DefaultWorldDef();
    settings.enableSleep = false;
    b2WorldId world = b2CreateWorld(&settings);
    add_bin(world);
    for (int i = 0; i < BODIES; i++)
        bodies[i] = add_body(world, i);
    for (int step = 0; step < STEPS; step++)
        b2World_Step(world, 1.0f / 60, 4);
    uint32_t hash = HASH_INIT;
    for (int i = 0; i < BODIES; i++) {
        b2Transform place = b2Body_GetTransform(bodies[i]);
        hash = hash_bytes(hash, &place, sizeof place);
    }
    printf("places %08x\n", (unsigned)hash);
    return 0;
}
