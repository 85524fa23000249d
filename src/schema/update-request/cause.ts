import type { Cause } from '../../resolvers/update-request/requests.js';
import { builder } from '../builder.js';

export const CauseKind = builder.enumType('UpdateRequestCauseType', {
  description: "A failure's cause is read from the request's message, and so is that of its last attempt.",
  values: {
    MISSING_PERMISSION: { description: 'The writer was refused; see `permission`.' },
    MISSING_TRIGGER: { description: 'The object that set the policy off is gone.' },
    MISSING_POLICY: { description: 'The policy is gone.' },
    MISSING_SOURCE: { description: 'The object to clone is gone.' },
    NO_STATUS: { description: 'It never got a status.' },
    ADMISSION_DENIED: { description: 'A webhook or an admission policy refused the write.' },
    CREATE_DELETE_LOOP: { description: "One trigger's output was undone five times within ten minutes." },
    OTHER_FAILURE: { description: 'Any other failure, grouped by its wording.' },
    WAITING: { description: 'Pending with no failure: it only needs a writer.' },
    FINISHED: { description: 'Completed or skipped, and not removed.' },
  },
});

const Permission = builder.objectRef<NonNullable<Cause['permission']>>('MissingPermission').implement({
  description: 'What the API server refused.',
  fields: (t) => ({
    account: t.exposeString('account', { description: 'The user name of whoever processed the request.' }),
    verb: t.exposeString('verb', { description: 'As in a role: `create`.' }),
    resource: t.exposeString('resource', { description: 'As kubectl spells it: `networkpolicies.networking.k8s.io`.' }),
  }),
});

export const RequestCause = builder.objectRef<Cause>('UpdateRequestCause').implement({
  description: 'Why a request is still there. Requests that one fix would mend share a cause.',
  fields: (t) => ({
    key: t.exposeString('key', { description: 'For `causeKeys`. It is safe in a URL, and the same on every replica.' }),
    type: t.expose('type', { type: CauseKind, description: 'For `causeTypes`.' }),
    title: t.exposeString('title', { description: 'A few words that tell it from other causes of its type.' }),
    explanation: t.exposeString('explanation', { description: 'What is wrong, in a sentence.' }),
    remedy: t.exposeString('remedy', { description: 'What to do, in a sentence.' }),
    permission: t.expose('permission', { type: Permission, nullable: true, description: 'For MISSING_PERMISSION.' }),
  }),
});
