import { parentPort, workerData } from 'node:worker_threads';
import type { ThreadData, ToThread } from './protocol.js';
import { JobRunner } from './runner.js';

const runner = new JobRunner(workerData as ThreadData, (messages) => parentPort?.postMessage(messages));
parentPort?.on('message', (messages: ToThread[]) => runner.receive(messages));
