import { isNumeric, isRecord } from '../../runtime/json.js';
import { parseAnchor } from '../classic/pattern.js';
import type { PolicyBundle } from '../validate/bundle.js';

/* What policies spell out, in the order that they do. It is a guide to what is worth trying, so it need not be exact. */

export interface Mention {
  readonly text: string;
  /** It is a literal, and so may be a field's value as well as its name. */
  readonly isValue: boolean;
}

const MAX_MENTIONS = 10_000;
const LONGEST = 200;

/** These say nothing of an object's fields. */
const UNREAD = /^(message(Expression)?|kinds|operations?|api(Groups|Versions)|operator|scope|auditAnnotations)$/;
const EXPRESSION = /^(expression|jmesPath|list|patchesJson6902)$/;
/** Under these, keys are those of an object. */
const OVERLAY = /^(pattern|anyPattern|patchStrategicMerge|matchLabels|annotations)$/;
const TOKEN = /'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|(\d+(?:\.\d+)?)|[A-Za-z_]\w*/g;

const CONTAINERS = ['containers', 'initContainers', 'ephemeralContainers'];

/** The fields behind words of Kyverno's own. */
const MEANINGS = new Map(
  Object.entries({
    selector: 'labels',
    objectSelector: 'labels',
    matchLabels: 'labels',
    matchExpressions: 'labels',
    namespaceSelector: 'namespaceObject labels',
    names: 'name',
    resourceNames: 'name',
    namespaces: 'namespace',
    subjects: 'groups username',
    roles: 'roles',
    clusterRoles: 'clusterRoles',
    serviceAccountName: 'username serviceAccountName',
    serviceAccountNamespace: 'username',
    images: 'containers image',
    podSecurity: `containers hostNetwork hostPID hostIPC ports hostPort volumes hostPath nfs emptyDir securityContext privileged
      allowPrivilegeEscalation runAsNonRoot runAsUser procMount seccompProfile appArmorProfile seLinuxOptions type user role
      windowsOptions hostProcess sysctls capabilities add 'NET_BIND_SERVICE' 'CHOWN' 'SYS_ADMIN' drop 'ALL'`,
  }),
);

function* tokensOf(source: string): Iterable<Mention> {
  for (const [word, single, double, number] of source.matchAll(TOKEN)) {
    const literal = single ?? double ?? number;
    yield literal === undefined
      ? { text: word, isValue: false }
      : { text: literal.replace(/\\(['"\\])/g, '$1'), isValue: true };
  }
}

function* inExpression(source: string): Iterable<Mention> {
  // A variable may stand within the quotes of another.
  for (const token of tokensOf(source.replace(/'\{\{|\}\}'/g, ' '))) {
    const meaning = /^(images|serviceAccountName(space)?)$/.test(token.text) && MEANINGS.get(token.text);
    const isPointer = token.text.startsWith('/') && /JSONPatch|\bop"?:/.test(source);
    yield* meaning ? tokensOf(meaning) : isPointer ? [...tokensOf(token.text), token] : [token];
  }
}

/** Text that may hold variables, and the operators of a pattern. */
function* inText(text: string): Iterable<Mention> {
  const variables = /\{\{.*\}\}/s.exec(text)?.[0];
  if (variables) yield* inExpression(variables);
  const plain = variables ? text.replace(variables, '*') : text;
  if (plain === '*' && variables) return;
  const range = /^([\d.]+[a-zA-Z]*)!?-([\d.]+[a-zA-Z]*)$/.exec(plain)?.slice(1) ?? [];
  const parts = plain.split(/[|&]/).map((part) => part.trim().replace(/^(!|[<>]=?)\s*/, ''));
  for (const part of new Set([...parts, ...range])) yield { text: part, isValue: true };
}

function* inPart(part: unknown, key: string, isOverlay: boolean): Iterable<Mention> {
  if (Array.isArray(part)) for (const item of part) yield* inPart(item, key, isOverlay);
  else if (isRecord(part)) {
    for (const [written, value] of Object.entries(part)) {
      const name = parseAnchor(written)?.key ?? written;
      if (!isOverlay && UNREAD.test(name)) continue;
      // Each key of a map is to stand next to the map's name.
      yield* tokensOf(isOverlay ? (MEANINGS.get(key) ?? key) : (MEANINGS.get(name) ?? ''));
      if (isOverlay) yield { text: name, isValue: false };
      else if (name === 'annotations') yield { text: name, isValue: false };
      yield* inPart(value, name, isOverlay || OVERLAY.test(name));
    }
  } else if (typeof part === 'string') yield* !isOverlay && EXPRESSION.test(key) ? inExpression(part) : inText(part);
  else if (isNumeric(part)) yield { text: String(part), isValue: true };
}

export class Mentions {
  readonly #all: Mention[] = [];
  readonly #places = new Map<string, number[]>();

  constructor(bundles: readonly PolicyBundle[]) {
    const specs = bundles
      .flatMap(({ policy, exceptions, bindings }) => [policy, ...exceptions, ...bindings])
      .map(({ spec }) => spec);
    for (const mention of inPart(specs, '', false)) {
      // Kyverno fills in a variable that it finds in an object, without end if it names itself.
      if (mention.text.length > LONGEST || mention.text.includes('{{')) continue;
      if (!this.#places.get(mention.text)?.push(this.#all.length)) this.#places.set(mention.text, [this.#all.length]);
      if (this.#all.push(mention) === MAX_MENTIONS) break;
    }
  }

  get values(): string[] {
    return [...new Set(this.#all.flatMap(({ text, isValue }) => (isValue ? text : [])))];
  }

  /** A rule about one kind of container is tried on all. */
  has(name: string): boolean {
    return (CONTAINERS.includes(name) ? CONTAINERS : [name]).some((each) => this.#places.has(each));
  }

  /** Nearest first, what stands within `reach` of a name on either side, and no further than one that `ends` it. */
  around(name: string, reach: number, ends: (text: string) => boolean = () => false): Mention[] {
    const found: (readonly [distance: number, Mention])[] = [];
    for (const place of this.#places.get(name) ?? []) {
      for (const direction of [1, -1]) {
        for (let distance = 1; distance <= reach; distance++) {
          const mention = this.#all[place + direction * distance];
          if (!mention || mention.text === name || (!mention.isValue && ends(mention.text))) break;
          found.push([distance + (direction < 0 ? 0.5 : 0), mention]);
        }
      }
    }
    return found.sort(([a], [b]) => a - b).map(([, mention]) => mention);
  }
}
