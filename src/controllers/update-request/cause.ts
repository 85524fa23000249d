import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { isSameData } from '../../runtime/json.js';

export type CauseType =
  | 'MISSING_PERMISSION'
  | 'MISSING_TRIGGER'
  | 'MISSING_POLICY'
  | 'MISSING_SOURCE'
  | 'NO_STATUS'
  | 'ADMISSION_DENIED'
  | 'CREATE_DELETE_LOOP'
  | 'OTHER_FAILURE'
  | 'WAITING'
  | 'FINISHED';

export interface MissingPermission {
  readonly account: string;
  readonly verb: string;
  readonly resource: string;
}

/** Why a request is still there. It leaves out what differs between requests that one fix would mend. */
export interface Cause {
  readonly key: string;
  readonly type: CauseType;
  /** A few words, which differ between causes of one type. */
  readonly title: string;
  readonly explanation: string;
  readonly remedy: string;
  readonly permission?: MissingPermission | undefined;
}

/** A large backlog has few causes, so its requests share these objects. */
const shared = new LRUCache<string, Cause>({ max: 1000 });

/** `detail` tells causes of one type apart. */
function cause(
  type: CauseType,
  detail: string,
  words: Omit<Cause, 'key' | 'type' | 'title'> & { title?: string },
): Cause {
  const identity = `${type} ${detail}`;
  let known = shared.get(identity);
  // The words can name an account or a namespace, which another cluster's may not share.
  const isSame = known?.explanation === words.explanation && known.remedy === words.remedy;
  if (!known || !isSame || !isSameData(known.permission, words.permission)) {
    const suffix = detail ? `-${hash('sha256', detail).slice(0, 10)}` : '';
    const title = type.charAt(0) + type.slice(1).toLowerCase().replaceAll('_', ' ');
    known = { key: type.toLowerCase().replaceAll('_', '-') + suffix, type, title, ...words };
    shared.set(identity, known);
  }
  return known;
}

export const NO_STATUS = cause('NO_STATUS', '', {
  explanation: 'The request never got a status, so no writer takes it up.',
  remedy: 'Requeue it, which writes Pending.',
});

export const WAITING = cause('WAITING', '', {
  explanation: 'The request is pending, and has not failed since it was filed or requeued.',
  remedy: "Check that a writer is alive and keeping up; if one is, see the request's problem and plan.",
});

export const FINISHED = cause('FINISHED', '', {
  explanation: 'The request is completed or skipped, and counts towards the threshold until it is deleted.',
  remedy: 'Cancel it if it lingers.',
});

export const HELD = cause('OTHER_FAILURE', 'finalizer', {
  title: 'Held by a finalizer',
  explanation: 'The request has been deleted, and a finalizer keeps it. It counts towards the threshold.',
  remedy: 'Find what added the finalizer, or remove it.',
});

export const MISSING_POLICY = cause('MISSING_POLICY', '', {
  explanation: 'The policy that the request names was not found.',
  remedy: 'Restore the policy, or cancel the request: processing it can delete what the policy generated.',
});

const MISSING_TRIGGER = cause('MISSING_TRIGGER', '', {
  explanation: 'The object that set the policy off is gone, or was never stored.',
  remedy: 'Cancel the request.',
});

const MISSING_SOURCE = cause('MISSING_SOURCE', '', {
  explanation: 'The object that the rule clones was not found.',
  remedy: "Create the source or correct the rule's reference to it, then requeue.",
});

export function otherFailure(gist: string): Cause {
  return cause('OTHER_FAILURE', gist, {
    title: `Failed: ${gist}`,
    explanation: `The last attempt failed: ${gist}.`,
    remedy: "Read the request's message and plan, mend what they show, then requeue.",
  });
}

export function unknownValue(field: string): Cause {
  return cause('OTHER_FAILURE', `unknown ${field}`, {
    title: `Unknown ${field}`,
    explanation: `The request's ${field} is none that Kyverno knows, so no writer takes it up.`,
    remedy: 'Cancel the request.',
  });
}

/** `isCertain` is false when the requests only synchronise, which deletes in some versions of Kyverno. */
export function createDeleteLoop(policyKey: string, isCertain: boolean): Cause {
  return cause('CREATE_DELETE_LOOP', `${policyKey} ${isCertain}`, {
    title: `${isCertain ? 'Create and delete' : 'Synchronising'} loop in ${policyKey}`,
    explanation: isCertain
      ? `What ${policyKey} generates for one trigger is being deleted and made again, over and over.`
      : `${policyKey} synchronises one trigger over and over, and Kyverno 1.18 deletes and remakes the output each time.`,
    remedy: 'Find what keeps deleting the output or changing the trigger, or turn synchronisation off.',
  });
}

function missingPermission(permission: MissingPermission): Cause {
  const { account, verb, resource } = permission;
  return cause('MISSING_PERMISSION', `${account} ${verb} ${resource}`, {
    title: `May not ${verb} ${resource}, as ${account.replace(/^system:serviceaccount:/, '')}`,
    explanation: `${account} may not ${verb} ${resource}.`,
    remedy: `Grant it ${verb} on ${resource}, then requeue.`,
    permission,
  });
}

function admissionDenied(denier: string): Cause {
  return cause('ADMISSION_DENIED', denier, {
    title: `Denied by ${denier || 'admission'}`,
    explanation: `${denier || 'Admission'} refused what the policy writes.`,
    remedy: 'Change what the policy writes, or exempt it from that check, then requeue.',
  });
}

const LONGEST_READ = 4000;
const LONGEST_GIST = 200;

/** These cover the wording of the API server, of Kyverno, and of kygraph's own `describeFailure`. */
const DENIED = [
  /admission webhook "([^"]+)" denied/,
  /ValidatingAdmissionPolicy '([^']+)'/,
  /admission was denied(?: by ([\w.-]*\w))?/,
  /violates (PodSecurity) /,
];
const FORBIDDEN_BY_SERVER = /User "([^"]+)" cannot (\w+) resource "([^"]+)" in API group "([^"]*)"/;
const FORBIDDEN_TO_US = /(?:^|[:;] )(\S*[^\s:]) may not (get|list|watch|create|update|patch|delete) ([\w./-]*\w)/;
const NOT_FOUND: readonly (readonly [RegExp, Cause])[] = [
  [/(?:clone source|source resource) [^;]{0,600}not found/, MISSING_SOURCE],
  [/(?:trigger resource|the trigger)\b[^;]{0,900}(?:not found|<nil>)/, MISSING_TRIGGER],
  [/(?:^|; )resource \S+: [^;]{0,600}not found/, MISSING_TRIGGER],
  [/(?:\bpolicy \S+ (?:was )?|failed to fetch mpol [^;]{0,600})not found/, MISSING_POLICY],
];

/** What a failure's message comes to. A refused read is often worded as "not found" too, so refusals come first. */
export function causeOfFailure(fullMessage: string): Cause {
  const message = fullMessage.slice(0, LONGEST_READ);
  for (const pattern of DENIED) {
    const denial = pattern.exec(message);
    if (denial) return admissionDenied(denial[1] ?? '');
  }
  const [, account, verb = '', name = '', group] =
    FORBIDDEN_BY_SERVER.exec(message) ?? FORBIDDEN_TO_US.exec(message) ?? [];
  if (account) return missingPermission({ account, verb, resource: group ? withGroup(name, group) : name });
  return NOT_FOUND.find(([pattern]) => pattern.test(message))?.[1] ?? otherFailure(gistOf(message));
}

/** kubectl's spelling, in which a subresource comes after the group. */
function withGroup(name: string, group: string): string {
  const [resource = '', ...subresource] = name.split('/');
  return [`${resource}.${group}`, ...subresource].join('/');
}

/** The first failure's words, less whatever looks like a name or a number. */
function gistOf(message: string): string {
  const [first = ''] = message.split('; ', 1);
  return first
    .replace(/"[^"]*"/g, '…')
    .replace(/\b(in (?:the )?namespace) [\w-]+/g, '$1 …')
    .split(/\s+/)
    .map((word) => (/[\d/]|\w[-.]\w/.test(word) ? '…' : word))
    .join(' ')
    .replace(/…(?: …)+/g, '…')
    .slice(0, LONGEST_GIST)
    .replace(/[. ]+$/, '');
}
