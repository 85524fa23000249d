import { rm, writeFile } from 'node:fs/promises';
import type { Document } from 'yaml';
import type { Clock } from '../../runtime/clock.js';
import { errorCode } from '../../runtime/errors.js';
import { asArray, asRecord, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { retry } from '../../runtime/retry.js';
import { type ConfigSource, readConfigFile } from './kubeconfig.js';

const LOCK_ATTEMPTS = 20;
const LOCK_BACKOFF = { firstMs: 100, longestMs: 150 };
const SETTINGS = ['user', 'auth-provider', 'config'];

function findUser({ userFile = '', userName }: ConfigSource): { document: Document; index: number; entry: unknown } {
  const { document, content } = readConfigFile(userFile);
  const users = asArray(content.users);
  const index = users.findIndex((entry) => String(asRecord(entry).name) === userName);
  return { document, index, entry: users[index] };
}

/** The user's `auth-provider.config` as the file has it now. Undefined if the file has gone, or is half written. */
export function readProviderSettings(source: ConfigSource): JsonRecord | undefined {
  try {
    const settings = at(findUser(source).entry, ...SETTINGS);
    return isRecord(settings) ? settings : undefined;
  } catch {
    return undefined;
  }
}

/** Changes these keys of the user's `auth-provider.config` and nothing else, in place and under kubectl's lock file. */
export async function saveProviderSettings(
  source: ConfigSource,
  settings: Readonly<Record<string, string>>,
  clock: Clock,
): Promise<void> {
  const { userFile = '' } = source;
  const lock = `${userFile}.lock`;
  await retry(() => writeFile(lock, '', { flag: 'wx' }), {
    clock,
    backoff: LOCK_BACKOFF,
    onFailure: (error, failures) => {
      if (errorCode(error) !== 'EEXIST' || failures >= LOCK_ATTEMPTS) throw error;
    },
  });
  try {
    const { document, index } = findUser(source);
    const path = ['users', index, ...SETTINGS];
    if (index < 0 || !document.hasIn(path)) throw new Error('the file does not spell out its auth-provider');
    for (const [name, value] of Object.entries(settings)) document.setIn([...path, name], value);
    await writeFile(userFile, document.toString({ lineWidth: 0, indentSeq: false }));
  } finally {
    await rm(lock, { force: true });
  }
}
