import { GraphQLError } from 'graphql';
import { Allowance, type EvaluationOptions } from '../../controllers/evaluation/pool.js';
import { asScanned, listInBatches } from '../../controllers/results/batches.js';
import type { EngineReader } from '../../engine/reader.js';
import type { PolicyBundle } from '../../engine/validate/bundle.js';
import type { RuleResult } from '../../engine/validate/outcome.js';
import type { ScannedObject } from '../../engine/validate/scan.js';
import { hasStatus } from '../../kube/errors.js';
import { attemptOn, type Problem } from '../../kube/problem.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import type { Context } from '../common/context.js';
import { codedError } from '../common/errors.js';
import { unavailable } from '../common/object-input.js';
import { listNamespaces } from '../ttl/deleting-candidates.js';
import { evaluationFailure } from './caller-policies.js';
export interface ScanProgress {
  examinedCount: number;
  /** Why there may be more objects than were examined. */
  readonly gaps: Problem[];
}

const MAX_AT_ONCE = 4;
export const SCAN_MS = 240_000;

class OutOfTime extends Error {}

/** A caller's policies over the objects that the caller may list, read with the caller's token. */
export class CallerScan implements ScanProgress {
  examinedCount = 0;
  readonly gaps: Problem[] = [];
  readonly #allowance = new Allowance(SCAN_MS);
  #namespaces: Promise<string[]> | undefined;

  constructor(
    private readonly context: Context,
    private readonly reader: EngineReader,
    private readonly signal: AbortSignal,
  ) {}

  /** Options for any job of this scan. */
  get options(): EvaluationOptions {
    return { caller: this.context.viewer.owner, allowance: this.#allowance };
  }

  /** Hands each batch of each type to `judge`. `homes` narrows a type to some namespaces. `more` is further work within the same limits. */
  async run(
    types: Iterable<readonly [type: ResourceType, homes: readonly string[] | undefined]>,
    judge: (type: ResourceType, texts: readonly string[]) => Promise<void>,
    more?: () => Promise<void>,
  ): Promise<void> {
    const { service, viewer } = this.context;
    const mine = { caller: viewer.caller.name };
    if ([...service.previews].filter(({ caller }) => caller === mine.caller).length >= MAX_AT_ONCE)
      throw codedError('RATE_LIMITED', `You already have ${MAX_AT_ONCE} drafts being tried.`);
    const { clock } = service.controllers.cluster;
    const deadline = clock.monotonic() + SCAN_MS;
    service.previews.add(mine);
    const inTime = (work: Promise<void> | undefined): Promise<void> | undefined =>
      work?.catch((error: unknown) =>
        Promise.reject(this.#allowance.isSpent ? new OutOfTime() : (evaluationFailure(error) as Error)),
      );
    try {
      await inTime(more?.());
      for (const [type, homes] of types) {
        await this.#list(type, homes, async (texts) => {
          if (this.#allowance.isSpent || clock.monotonic() > deadline) throw new OutOfTime();
          await inTime(judge(type, texts));
          this.examinedCount += texts.length;
        });
      }
    } catch (error) {
      if (!(error instanceof OutOfTime)) throw error;
      this.gaps.push({ code: 'TOO_LARGE', message: `Time ran out after ${this.examinedCount} objects.` });
    } finally {
      service.previews.delete(mine);
    }
  }

  /** Each object's results for each bundle. What a job leaves undone after reaching a limit is given to another. */
  async scan(
    type: ResourceType,
    texts: readonly string[],
    bundles: readonly PolicyBundle[],
  ): Promise<{ object: ScannedObject; results: (readonly [number, RuleResult])[] }[]> {
    const input = { type, objects: asScanned(texts), bundles, wantsWorkloads: true };
    const output = await this.context.service.controllers.evaluator.run('scan', input, this.reader, this.options);
    const judged = output.objects.map((object) => ({
      object,
      results: object.results.map((place) => output.results[place] as [number, RuleResult]),
    }));
    const first = judged.findIndex(({ object }) => object.deferred);
    return first === -1 ? judged : [...judged.slice(0, first), ...(await this.scan(type, texts.slice(first), bundles))];
  }

  async #list(
    type: ResourceType,
    homes: readonly string[] | undefined,
    judge: (texts: readonly string[]) => Promise<void>,
  ): Promise<void> {
    const { viewer } = this.context;
    const seesAll = await viewer.sees({ type, namespace: '' });
    const wanted =
      homes ?? (seesAll ? [''] : type.namespaced ? await (this.#namespaces ??= listNamespaces(this.context)) : []);
    const places = seesAll ? wanted : await viewer.namespacesSeen(type, wanted);
    let isWhole = seesAll || places.length === homes?.length;
    for (const namespace of places) {
      try {
        await listInBatches(viewer.caller.client, { type, namespace }, judge, this.signal);
      } catch (error) {
        if (error instanceof OutOfTime || error instanceof GraphQLError) throw error;
        if (!hasStatus(error, 403)) throw unavailable(error, attemptOn('list', type, namespace));
        isWhole = false;
      }
    }
    if (!isWhole)
      this.gaps.push({
        code: 'SERVICE_FORBIDDEN',
        message: `You may not list all ${resourceName(type)}, so only those that you may list are counted.`,
      });
  }
}
