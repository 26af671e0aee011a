// Usage: node checks.js CHECK
"use strict";

const assert = require("node:assert/strict");
const { connect, steadyPool, nodePages } = require("./client.js");

const POOL = "htc-a";

async function grow(client, targetDedicatedNodes, targetLowPriorityNodes) {
  await client.pool.resize(POOL, { targetDedicatedNodes, targetLowPriorityNodes });
  return steadyPool(client, POOL);
}

const checks = {
  async read(client) {
    const pool = await client.pool.get(POOL);
    assert.equal(pool.id, POOL);
    assert.equal(pool.allocationState, "steady");
    assert.equal(pool.currentDedicatedNodes, 0);
    assert.equal(pool.metadata[0].name, "warmpool.cluster");
    assert.ok(pool.creationTime.getTime() > 0);

    const first = await client.pool.list({ poolListOptions: { maxResults: 1 } });
    const second = await client.pool.listNext(first.odatanextLink);
    assert.deepEqual([...first, ...second].map(({ id }) => id), ["htc-a", "htc-b"]);
    await assert.rejects(client.pool.get("absent"), { statusCode: 404, code: "PoolNotFound" });
  },

  async page(client) {
    const pool = await grow(client, 3, 2);
    assert.equal(pool.currentDedicatedNodes, 3);
    assert.equal(pool.currentLowPriorityNodes, 2);

    const pages = await nodePages(client, POOL, { maxResults: 2, select: "id,isDedicated" });
    const nodes = pages.flat();
    assert.deepEqual(pages.map(({ length }) => length), [2, 2, 1]);
    assert.equal(new Set(nodes.map(({ id }) => id)).size, 5);
    assert.equal(nodes.filter(({ isDedicated }) => isDedicated).length, 3);
    assert.ok(nodes.every(({ state }) => state === undefined));
  },

  async shrink(client) {
    const before = await client.pool.get(POOL);
    const { eTag } = await grow(client, 3, 0);
    const [gone, ...kept] = (await nodePages(client, POOL)).flat().map(({ id }) => id);
    const remove = (ifMatch) =>
      client.pool.removeNodes(
        POOL,
        { nodeList: [gone], resizeTimeout: "PT5M" },
        { poolRemoveNodesOptions: { ifMatch } },
      );

    await assert.rejects(remove(before.eTag), { statusCode: 412, code: "ConditionNotMet" });
    await remove(eTag);
    assert.equal((await steadyPool(client, POOL)).targetDedicatedNodes, 2);
    assert.deepEqual((await nodePages(client, POOL)).flat().map(({ id }) => id), kept);
    assert.equal((await grow(client, 0, 0)).currentDedicatedNodes, 0);
  },

  // Needs a boot that outlasts the test.
  async overlap(client) {
    const resize = () => client.pool.resize(POOL, { targetDedicatedNodes: 1 });

    await resize();
    await assert.rejects(resize(), { statusCode: 409, code: "PoolBeingResized" });
    await client.pool.stopResize(POOL);
    assert.equal((await client.pool.get(POOL)).allocationState, "stopping");
  },

  async "wrong-key"(client) {
    const stranger = connect(Buffer.alloc(64, 7).toString("base64"));
    const refusal = { statusCode: 403, code: "AuthenticationFailed" };

    await assert.rejects(stranger.pool.get(POOL), refusal);
    await assert.rejects(stranger.pool.resize(POOL, { targetDedicatedNodes: 1 }), refusal);
    assert.equal((await client.pool.get(POOL)).targetDedicatedNodes, 0);
  },
};

checks[process.argv[2]](connect()).catch((error) => {
  console.error(error.stack);
  process.exitCode = 1;
});
