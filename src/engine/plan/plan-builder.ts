import { identityOf } from '../../kube/object.js';
import { apiVersionOf, resourceName, type ResourceType } from '../../kube/resource-type.js';
import { type JsonRecord, jsonSize } from '../../runtime/json.js';
import { checkScope } from '../confined-reader.js';
import { Budget, checkLength, LimitError, LIMITS } from '../limits.js';
import type { EngineReader } from '../reader.js';
import { type GeneratedReference, type Plan, TriggerGoneError, UnsupportedError, type Write } from './plan.js';
import type { RequestAnnotations } from './request-annotations.js';

const LARGEST_PLAN = 2 * LIMITS.valueSize;
/** A plan is held in the main thread until it is written, and a tenant may have several. */
const LARGEST_NAMESPACED_PLAN = 4 * LIMITS.objectSize;

function keyOf(type: ResourceType, object: JsonRecord): string {
  const { namespace, name } = identityOf(object);
  return `${resourceName(type)}/${namespace}/${name}`;
}

/** A plan while it is put together. Every write passes through here, so this is where a policy's reach is enforced. */
export class PlanBuilder {
  readonly #writes = new Map<string, Write>();
  readonly #generated = new Map<string, GeneratedReference>();
  readonly #failures: unknown[] = [];
  readonly #notes = new Set<string>();
  readonly #total = new Budget(undefined, { steps: Infinity, milliseconds: LIMITS.requestMilliseconds });
  readonly #obstacles: JsonRecord[] = [];
  #size = 0;

  constructor(
    readonly reader: EngineReader,
    /** The policy's namespace, or empty. */
    readonly policyNamespace: string,
    /** Only for a request that kygraph filed itself. */
    readonly requestAnnotations?: RequestAnnotations,
  ) {}

  /** For finding the objects to mutate. */
  get targetReader(): EngineReader {
    return { ...this.reader, ...this.reader.targets };
  }

  /** A fresh allowance for one trigger or target, drawn from the request's. */
  budget(): Budget {
    return new Budget(this.#total);
  }

  pending(type: ResourceType, object: JsonRecord): Write | undefined {
    return this.#writes.get(keyOf(type, object));
  }

  /** Takes the place of any earlier write to the same object. */
  write(write: Write): void {
    const object = write.action === 'create' ? write.object : write.before;
    checkScope(this.policyNamespace, write.type, identityOf(object).namespace);
    const largest = this.policyNamespace ? LARGEST_NAMESPACED_PLAN : LARGEST_PLAN;
    if (write.action !== 'delete') checkLength((this.#size += jsonSize(write.object, largest)), largest);
    this.#writes.set(keyOf(write.type, object), write);
  }

  withdraw(type: ResourceType, object: JsonRecord): void {
    this.#writes.delete(keyOf(type, object));
  }

  recordOutput(type: ResourceType, object: JsonRecord): void {
    const { namespace, name } = identityOf(object);
    this.#generated.set(keyOf(type, object), { apiVersion: apiVersionOf(type), kind: type.kind, namespace, name });
  }

  isOutput(type: ResourceType, object: JsonRecord): boolean {
    return this.#generated.has(keyOf(type, object));
  }

  recordObstacle(object: JsonRecord): void {
    this.#obstacles.push(object);
  }

  note(text: string): void {
    this.#notes.add(text);
  }

  /** One trigger's or target's failure leaves the others standing. A missing feature ends the whole plan. */
  async attempt(work: () => Promise<void>): Promise<void> {
    await this.reader.pause?.();
    try {
      await work();
    } catch (error) {
      if (error instanceof UnsupportedError) throw error;
      // The watch that reported the trigger reports its deletion too.
      if (error instanceof TriggerGoneError && this.requestAnnotations)
        return void this.note(`Nothing is done: ${error.message}.`);
      this.#failures.push(
        error instanceof RangeError ? new LimitError('a value is too large or nested too deeply') : error,
      );
    }
  }

  /** Takes out each write that `check` fails, which is given the writes that have passed. */
  async vet(check: (write: Write, earlier: readonly Write[]) => Promise<void>): Promise<void> {
    const passed: Write[] = [];
    for (const [key, write] of this.#writes) {
      await this.attempt(async () => {
        await check(write, passed);
        passed.push(write);
      });
      if (passed.at(-1) === write) continue;
      this.#writes.delete(key);
      if (write.action === 'create') this.#generated.delete(key);
    }
  }

  finish(): Plan {
    return {
      writes: [...this.#writes.values()],
      generated: [...this.#generated.values()],
      failures: this.#failures,
      notes: [...this.#notes],
      obstacles: this.#obstacles,
    };
  }
}
