import type { ContextEntry } from '../../controllers/global-context/entry.js';
import { NotCurrentError } from '../../controllers/manager/not-current.js';
import type { Component } from '../../engine/kyverno-config.js';
import { PolicyError, UnsupportedError } from '../../engine/plan/plan.js';
import type { EngineReader } from '../../engine/reader.js';
import { textAt } from '../../engine/values/record.js';
import { writeJson } from '../../formats/json-text.js';
import { ConnectionError, CredentialsError, hasStatus } from '../../kube/errors.js';
import { identityOf } from '../../kube/object.js';
import { type Attempt, attemptOn, problemOf } from '../../kube/problem.js';
import { versionedName } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import { mayReadData } from '../global-context/entries.js';
import type { Context } from './context.js';
import { catalogOf, unavailable } from './object-input.js';

export interface CallerReader {
  readonly reader: EngineReader;
  /** What it leaves out, in sentences. */
  readonly caveats: readonly string[];
  /** Whether the time for one answer is up. Look-ups are refused from then on. */
  isLate(): boolean;
}

const ANSWER_MS = 20_000;
const EXCEPTION_GROUPS = ['kyverno.io', 'policies.kyverno.io'];
/** One wording for all three, so that a hidden entry looks like a missing one. */
const NO_ENTRY = 'it needs a global context entry that is missing, is not loaded, or may not be read';

/** One policy's look-up must not spoil the answer for the rest, so only losing the API server fails it. */
function explain(error: unknown, attempt: Attempt): unknown {
  if (error instanceof PolicyError || error instanceof UnsupportedError || hasStatus(error, 404)) return error;
  if (hasStatus(error, 403))
    return new UnsupportedError(`it needs to ${attempt.verb} ${attempt.target}, which you may not do`);
  if (error instanceof ConnectionError || error instanceof CredentialsError || hasStatus(error, 401))
    return unavailable(error, attempt);
  return new UnsupportedError(problemOf(error, attempt).message.replace(/^C(.*)\.$/, 'it c$1'));
}

async function visibleExceptions(
  { viewer }: Context,
  reader: EngineReader,
  component: Component,
): Promise<readonly JsonRecord[]> {
  try {
    return await viewer.visible(await reader.exceptions(component), (exception) => ({
      type: { group: textAt(exception, 'apiVersion').split('/')[0] ?? '', resource: 'policyexceptions' },
      namespace: identityOf(exception).namespace,
    }));
  } catch (error) {
    if (!(error instanceof NotCurrentError)) throw error;
    throw new UnsupportedError(`PolicyExceptions are not known: ${error.message.replace(/\.$/, '')}`);
  }
}

/** What the engine may read on a caller's behalf: no more than the caller could, and each thing once. */
export async function readerForCaller(context: Context, answerMs = ANSWER_MS): Promise<CallerReader> {
  const { viewer, service } = context;
  const { planner, cluster, installation } = service.controllers;
  const checkEntry = async (entry: ContextEntry): Promise<void> => {
    if (!(await mayReadData(context, entry))) throw new UnsupportedError(NO_ENTRY);
  };
  const reach = { reader: viewer.caller.client, checkEntry, mayCallServices: false, signal: context.closed() };
  const source = await planner.reader(catalogOf(context), reach);
  const exceptions = new Map<Component, Promise<readonly JsonRecord[]>>();

  const caveats: string[] = [];
  const seesAll = EXCEPTION_GROUPS.map(async (group) => {
    const heeded = installation.lastKnown?.exceptionNamespace('admission-controller', group);
    const namespace = heeded === '*' ? '' : heeded;
    return namespace === undefined || viewer.sees({ type: { group, resource: 'policyexceptions' }, namespace });
  });
  if ((await Promise.all(seesAll)).includes(false))
    caveats.push('Only the PolicyExceptions that you may list are counted.');
  const config: EngineReader['config'] = () => {
    try {
      return source.config();
    } catch (error) {
      if (!(error instanceof NotCurrentError)) throw error;
      if (!caveats.includes(error.message)) caveats.push(error.message);
      throw new UnsupportedError("Kyverno's resourceFilters are not known");
    }
  };

  const deadline = cluster.clock.monotonic() + answerMs;
  const isLate = (): boolean => cluster.clock.monotonic() > deadline;
  const answers = new Map<string, Promise<unknown>>();
  const once = <T>(question: unknown[], attempt: Attempt, read: () => Promise<T>): Promise<T> => {
    const key = writeJson(question);
    const known = answers.get(key) as Promise<T> | undefined;
    if (known) return known;
    if (isLate()) return Promise.reject(new UnsupportedError('the time for look-ups ran out'));
    const answer = read().catch((error: unknown) => {
      throw explain(error, attempt);
    });
    answers.set(key, answer);
    return answer;
  };
  const reader: EngineReader = {
    ...source,
    get: (type, namespace, ...rest) =>
      once(['get', versionedName(type), namespace, ...rest], attemptOn('get', type, namespace), () =>
        source.get(type, namespace, ...rest),
      ),
    list: (type, options) =>
      once(['list', versionedName(type), options], attemptOn('list', type, options?.namespace), () =>
        source.list(type, options),
      ),
    call: (apiCall) =>
      once(['call', apiCall], { verb: 'get', target: "an apiCall's path" }, () => source.call(apiCall)),
    openApi: (type) =>
      once(['schema', versionedName(type)], { verb: 'get', target: 'a schema' }, () => source.openApi(type)),
    globalContext: (name, projection) =>
      source.globalContext(name, projection).catch((error: unknown) => {
        throw error instanceof PolicyError || error instanceof NotCurrentError ? new UnsupportedError(NO_ENTRY) : error;
      }),
    exceptions: (component = 'admission-controller') => {
      const visible = exceptions.get(component) ?? visibleExceptions(context, source, component);
      exceptions.set(component, visible);
      return visible;
    },
    config,
  };
  return { reader, caveats, isLate };
}
