import { identityOf } from '../../kube/object.js';
import type { JsonRecord } from '../../runtime/json.js';
import { type Scope, triggerScope } from '../classic/scope.js';
import type { Environment } from '../environment.js';
import { dependsOn, inNamespace, type MatchRequest, type Placed, unknownIn } from '../match/match-request.js';
import { judgeWebhook } from '../match/webhook-selection.js';
import { UnsupportedError } from '../plan/plan.js';
import type { EngineReader } from '../reader.js';
import type { Reads } from '../reads.js';
import { requestOf } from '../trigger.js';

/** An object under validation, with what every policy would otherwise work out again. */
export class Candidate {
  readonly namespace: string;
  #scope: Scope | undefined;
  #bindings: JsonRecord | undefined;
  #placed: Promise<Placed> | undefined;
  #isHeard: Promise<boolean> | undefined;

  constructor(
    readonly request: MatchRequest,
    private readonly reader: EngineReader,
  ) {
    this.namespace = identityOf(request.object).namespace;
  }

  /** What CEL sees of the request. */
  get bindings(): JsonRecord {
    if (this.#bindings) return this.#bindings;
    const request = requestOf(this.request);
    return (this.#bindings = { request, object: request.object, oldObject: request.oldObject, namespaceObject: null });
  }

  scopeIn(environment: Environment): Scope {
    return (this.#scope ??= triggerScope(environment, this.request)).within(environment);
  }

  /** With its Namespace, which is read only if that is wanted. */
  placed(isWanted: boolean): Promise<Placed> | Placed {
    if (!isWanted) return { matchRequest: this.request, namespace: undefined };
    return (this.#placed ??= inNamespace(this.reader, this.request));
  }

  /** Whether Kyverno's `resourceFilters` and webhook selectors let it hear of the object. If unsure, they do. */
  isHeard(environment: Environment): Promise<boolean> {
    const { type, object, subresource } = this.request;
    const judge = async (): Promise<boolean> =>
      !this.reader.config().isFiltered(type, this.namespace, identityOf(object).name, subresource) &&
      (await judgeWebhook({ ...environment, reader: this.reader }, {}, this.request)).result !== 'unmatched';
    return (this.#isHeard ??= judge());
  }

  /** The object that an update replaces, as if it were being created. */
  predecessor(): Candidate | undefined {
    const { operation, oldObject } = this.request;
    if (operation !== 'UPDATE' || !oldObject) return undefined;
    return new Candidate(
      { ...this.request, operation: 'CREATE', object: oldObject, oldObject: undefined },
      this.reader,
    );
  }

  /** Throws `UnsupportedError` if expressions read a part of the request that is not known. */
  requireKnown(reads: () => Reads, request = this.request): void {
    const part = unknownIn(request, reads, undefined);
    if (part) throw new UnsupportedError(`it ${dependsOn(part)}`);
  }
}
