import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { test } from 'vitest';
import { startCluster } from '../support/cluster.js';
import { denial, eventsOf, followHistory, HISTORY, untilRecording, useStoreFiles } from '../support/history.js';
import { startKygraph } from '../support/kygraph.js';
import { hasPostgres, PASSWORD, startPostgres } from '../support/postgres.js';

const newFile = useStoreFiles();

test.concurrent.for(['SQLite', ...(hasPostgres ? ['PostgreSQL'] : [])])(
  'in %s, a subscriber gets each event once while replicas and the database are killed',
  { timeout: 240_000 },
  async (kind, { expect, onTestFinished }) => {
    const cluster = await startCluster();
    onTestFinished(() => cluster.stop());
    const postgres = kind === 'PostgreSQL' ? await startPostgres() : undefined;
    onTestFinished(() => postgres?.stop());
    const store = (await postgres?.create()) ?? newFile();
    const start = () =>
      startKygraph(cluster.kubeconfig, ['--history', store, '--no-results'], { env: { PGPASSWORD: PASSWORD } });
    const replicas = await Promise.all([start(), start()]);
    onTestFinished(() => Promise.all(replicas.map((replica) => replica.stop())));
    await untilRecording(replicas[0]);

    const [made, seen, filter] = [[], [], { types: ['DENIED'] }];
    let isRunning = true;
    const traffic = (async () => {
      while (isRunning)
        await Promise.all([cluster.apply(denial(made[made.push(`map-${made.length}`) - 1])), delay(100)]);
    })();
    onTestFinished(() => void (isRunning = false));
    let after = (await replicas[0].field(HISTORY)).headCursor;
    const steps = fc.sample(
      fc.record({ from: fc.nat(1), transport: fc.constantFrom('ws', 'sse'), ms: fc.nat(1200) }),
      5,
    );
    for (const [index, { from, transport, ms }] of steps.entries()) {
      await untilRecording(replicas[from]);
      const feed = followHistory(replicas[from], { filter, after }, transport);
      await expect.poll(() => feed.events.length).toBeGreaterThan(0);
      await delay(ms);
      if (postgres && index % 2 === 1) await postgres.kill().then(postgres.start);
      const victims = index === 2 ? [0, 1] : [from];
      await Promise.all(victims.map((victim) => replicas[victim].stop('SIGKILL')));
      seen.push(...feed.events.splice(0));
      after = seen.at(-1).cursor;
      await Promise.all(victims.map(async (victim) => (replicas[victim] = await start())));
    }
    isRunning = false;
    await traffic;
    await untilRecording(replicas[1]);
    const feed = followHistory(replicas[1], { filter, after });
    const denied = (events) => events.filter(({ type }) => type === 'DENIED');
    const names = () => denied([...seen, ...feed.events]).map(({ resource }) => resource.name);
    await expect.poll(() => names().sort()).toEqual(made.toSorted());
    await untilRecording(replicas[0]);
    const byCursor = (events) => denied(events).sort((a, b) => a.cursor.localeCompare(b.cursor));
    expect(byCursor(await eventsOf(replicas[0], filter))).toEqual(byCursor([...seen, ...feed.events]));
    await expect
      .poll(async () => (await replicas[0].all(HISTORY, { filter: { types: ['GAP'] } })).length, { message: 'a gap' })
      .toBeGreaterThan(0);
  },
);
