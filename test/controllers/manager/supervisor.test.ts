import { expect, onTestFinished, test } from 'vitest';
import { MemoryLoopCommands } from '../../../src/controllers/manager/loop-commands.js';
import { Supervisor } from '../../../src/controllers/manager/supervisor.js';
import { StatusCell } from '../../../src/kube/cache/cache-status.js';
import { untilAborted } from '../../../src/runtime/abort.js';
import { sleep } from '../../../src/runtime/clock.js';
import { manualClock, silentLog } from '../../support/clock.js';

function start() {
  const clock = manualClock();
  const commands = new MemoryLoopCommands();
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const supervisor = new Supervisor(commands, clock, silentLog, lifetime.signal);
  const story = [];
  const plan = (id, behave = untilAborted, revision = 1) => ({
    id,
    revision,
    create: () => ({
      id,
      controller: 'RESOURCE_HASH',
      role: 'child',
      status: new StatusCell(clock),
      run: (signal) => (story.push(`run ${id}`), behave(signal)),
      release: () => story.push(`release ${id}`),
    }),
  });
  return {
    clock,
    commands,
    supervisor,
    story,
    plan,
    declare: (...plans) => supervisor.declare('RESOURCE_HASH', plans, 'STOPPED'),
  };
}

test('a loop that never ends delays neither its replacement nor any other', () => {
  const { story, plan, declare } = start();
  const hang = () => new Promise(() => undefined);
  declare(plan('a', hang), plan('b'));
  declare(plan('a', hang, 2), plan('b'), plan('c'));
  expect(story).toEqual(['run a', 'run b', 'release a', 'run a', 'run c']);
});

test('a loop that crashes is marked, and restarted after a wait', async () => {
  const { clock, supervisor, story, plan, declare } = start();
  declare(
    plan('a', () => Promise.reject(new Error('bug'))),
    plan('b'),
  );
  await clock.advance(100);
  expect(supervisor.states.get('a').cache).toMatchObject({ state: 'FAILED', problem: { code: 'UNKNOWN' } });
  await clock.advance(900);
  expect(story).toEqual(['run a', 'run b', 'run a']);
});

test('a loop that arrives under a stop does not run until it is resumed', async () => {
  const { commands, story, plan, declare } = start();
  await commands.stop({ loopId: 'controller/resource-hash', reason: 'test' });
  declare(plan('a'));
  await commands.requeue('a');
  expect(story).toEqual([]);
  await commands.resume('controller/resource-hash');
  expect(story).toEqual(['run a']);
});

test('a loop that has run well for a while is restarted promptly, however often it crashed before', async () => {
  const { clock, story, plan, declare } = start();
  const crash = () => Promise.reject(new Error('bug'));
  declare(plan('a', () => (story.length === 8 ? sleep(clock, 600_000).then(crash) : crash())));
  while (story.length < 8) await clock.advance(100);
  await clock.advance(601_100);
  expect(story.length).toBeGreaterThan(8);
});
