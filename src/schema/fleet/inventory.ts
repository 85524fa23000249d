import {
  type Inventory,
  INVENTORY_SUBJECTS,
  type InventoryGap,
  type InventoryItem,
  takeInventory,
} from '../../resolvers/fleet/inventory.js';
import { builder } from '../builder.js';

const Part = builder.objectRef<InventoryItem['parts'][number]>('InventoryPart').implement({
  description: 'A field of a spec, a rule, or an annotation that steers Kyverno.',
  fields: (t) => ({
    name: t.exposeString('name'),
    digest: t.exposeString('digest', { description: 'Equal for equal content, on every cluster.' }),
  }),
});

const Item = builder.objectRef<InventoryItem>('InventoryItem').implement({
  description: 'A policy or an exception.',
  fields: (t) => ({
    group: t.exposeString('group'),
    kind: t.exposeString('kind'),
    namespace: t.exposeString('namespace', { nullable: true }),
    name: t.exposeString('name'),
    enforcement: t.exposeString('enforcement', {
      description: 'In words, such as `enforce` or `audit, warn`. Of an exception, `heeded` or `ignored`.',
    }),
    parts: t.expose('parts', { type: [Part], description: 'All but its enforcement.' }),
  }),
});

const Subject = builder.enumType('InventorySubject', { values: INVENTORY_SUBJECTS });

const Gap = builder.objectRef<InventoryGap>('InventoryGap').implement({
  description: 'Why something may be left out, so that its absence proves nothing.',
  fields: (t) => ({ subject: t.expose('subject', { type: Subject }), message: t.exposeString('message') }),
});

const InventoryType = builder.objectRef<Inventory>('Inventory').implement({
  fields: (t) => ({
    kyvernoVersion: t.exposeString('kyvernoVersion', {
      nullable: true,
      description: "The tag of Kyverno's images. Null, without a gap, if Kyverno is not installed.",
    }),
    policies: t.expose('policies', { type: [Item] }),
    exceptions: t.expose('exceptions', { type: [Item] }),
    gaps: t.expose('gaps', { type: [Gap] }),
  }),
});

builder.queryField('inventory', (t) =>
  t.field({
    type: InventoryType,
    nullable: true,
    description: "Policies, exceptions and Kyverno's version, for comparing clusters.",
    resolve: (_, __, context) => takeInventory(context),
  }),
);
