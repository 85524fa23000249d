import { parentPort, workerData } from 'node:worker_threads';
import { errorMessage } from '../kube/errors.js';
import { errorCode } from '../runtime/errors.js';
import type { OperationName, StoreCall, StoreReply, StoreThreadData } from './protocol.js';
import { READS } from './reads.js';
import type { Database } from './tables.js';
import { WRITES } from './writes.js';

const { location, writes } = workerData as StoreThreadData;
const OPERATIONS: Record<OperationName, unknown> = { ...READS, ...WRITES };

let opened: Promise<Database> | undefined;

async function open(): Promise<Database> {
  return 'file' in location
    ? (await import('./sqlite.js')).openSqlite(location.file, writes)
    : (await import('./postgres.js')).openPostgres(location.url, writes, location.schema);
}

async function answer({ id, name, args }: StoreCall): Promise<StoreReply> {
  const opening = (opened ??= open());
  try {
    const operation = OPERATIONS[name] as (db: Database, ...rest: unknown[]) => Promise<unknown>;
    return { id, answer: await operation(await opening, ...args) };
  } catch (error) {
    const code = errorCode(error) ?? '';
    // The next call opens it again, which checks it again, and finds a file that has been replaced.
    if (opened === opening) opened = undefined;
    void opening.then((db) => db.destroy()).catch(() => undefined);
    return { id, failure: /^SQLITE_(CORRUPT|NOTADB)/.test(code) ? 'the file is damaged' : errorMessage(error) || code };
  }
}

parentPort?.on('message', (call: StoreCall) => void answer(call).then((reply) => parentPort?.postMessage(reply)));
