import { expect, test } from 'vitest';
import { createLogs } from '../../../src/cli/logging.js';
import { recordEvent } from '../../../src/kube/client/events.js';
import { launch } from '../../support/process.js';

const TEXT = 'a\x1b[2J\x7f\x9b\u202e\u2066\u2028\r\nb';
const ESCAPED = 'a\\u001b[2J\\u007f\\u009b\\u202e\\u2066\\u2028\\u000d b';

test('a log line holds none, in a key, a value or the message, and parses to the same text', () => {
  const lines = [];
  const { log, audit } = createLogs('info', { write: (line) => lines.push(line) });
  for (const logger of [log, audit]) logger.info({ [TEXT]: [TEXT] }, TEXT);
  expect(lines).toEqual(Array(2).fill(expect.stringMatching(/^[ -~]+\n$/)));
  expect(JSON.parse(lines[1])).toMatchObject({ [TEXT]: [TEXT], msg: TEXT });
});

test("an Event's note is one readable line, within the API server's limit", async () => {
  const notes = [];
  const writer = { create: async (_, { note }) => notes.push(note) };
  const regarding = { type: { group: '', version: 'v1', kind: 'Pod' }, namespace: 'a', name: 'a', uid: 'a' };
  for (const note of [TEXT, '\x1b'.repeat(1000)]) await recordEvent(writer, { regarding, note, time: 0 });
  expect([notes[0], notes[1].length]).toEqual([ESCAPED, 1024]);
});

test.each([
  ['serve', '--kubeconfig'],
  ['demo', '--load'],
  ['serve', '--port'],
])('the complaint of %s about %s holds none', async (...words) =>
  expect((await launch([...words, TEXT]).exited).stderr).toContain(ESCAPED),
);
