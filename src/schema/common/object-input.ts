import { builder } from '../builder.js';

export const ObjectInput = builder.inputType('ObjectInput', {
  description: "An object, named as kubectl names it. It is read live with the caller's rights, `get` or `list`.",
  fields: (t) => ({
    type: t.string({
      required: true,
      description:
        'A kind, plural, singular or short name, in any case, optionally with a group or a version and a group: ' +
        '`deploy`, `Deployment.apps`, `deployments.v1.apps`.',
    }),
    namespace: t.string({ description: 'By default `default`. It is ignored for a cluster-scoped type.' }),
    name: t.string({ required: true, description: "The object's name." }),
  }),
});
