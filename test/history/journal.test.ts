import { rmSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createLogs } from '../../src/cli/logging.js';
import { Journal } from '../../src/controllers/history/journal.js';
import { StoreThread } from '../../src/history/store-thread.js';
import { childController } from '../../src/runtime/abort.js';
import { systemClock } from '../../src/runtime/clock.js';
import { useStoreFiles } from '../support/history.js';

const newFile = useStoreFiles();

test('while the store is away a bounded number of events wait, and the rest become a gap', async () => {
  const [file, lifetime] = [newFile(), childController()];
  writeFileSync(file, 'This is no database, and it is long enough to be told from one. '.repeat(20));
  const retention = { maxAgeMs: 3_600_000, maxBytes: 2 ** 30 };
  const journal = new Journal(
    { clock: systemClock, log: createLogs('error').log },
    { file },
    retention,
    lifetime.signal,
  );
  const reader = new StoreThread({ location: { file }, writes: false });
  onTestFinished(() => lifetime.abort());
  onTestFinished(() => reader.close());
  void journal.run();
  for (let index = 0; index < 25_000; index++)
    journal.record({
      key: `e${index}`,
      at: Date.now(),
      type: 'DELETED',
      scope: 'operators',
      inferred: false,
      summary: '',
    });
  await expect.poll(() => journal.trouble?.why).toBe('the file is damaged');
  expect(journal.depth).toBe(20_000);

  rmSync(file);
  await expect.poll(() => [journal.depth, journal.trouble]).toEqual([0, undefined]);
  const [events] = await reader.call('range', {}, 19_999, 30_000);
  expect(events).toMatchObject([
    { type: 'DELETED' },
    { type: 'GAP', summary: expect.stringContaining('events are missing') },
  ]);
});
