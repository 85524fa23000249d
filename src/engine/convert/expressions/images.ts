import { choose, not } from '../cel/logic.js';
import { argOf, type Cel, FALSE, literal } from '../cel/node.js';
import { equal, invoke, invokeOn, isFilled, select } from '../cel/terms.js';
import type { Origin } from '../source.js';
import { itemTypeOf, NAME } from '../values/field-type.js';
import { flatMapItems, itemsOf, listValue, oneItem } from '../values/items.js';
import { computed, fieldAt, fieldOf, textCel, type Value, valueOr } from '../values/value.js';
import { recordValue } from './names.js';

/* Kyverno's `images` variable. CEL's own `image()` calls Docker Hub by another name and adds `library/`, so it is not used. */

const REGISTRY = '([^/]*[.:A-Z][^/]*|localhost)/';

function partsOf(image: Cel): Value {
  const less = (pattern: string): Cel => invoke('regex.replace', image, pattern, '');
  const tag = invoke('regex.replace', image, '^([^@]*/)?[^:@]*:?|@.*$', '');
  const parts: Readonly<Record<string, Cel>> = {
    registry: choose(invokeOn(image, 'matches', `^${REGISTRY}`), less('/.*$'), literal('docker.io')),
    path: less(`^${REGISTRY}|[:@][^/]*$`),
    name: less('^.*/|[:@][^/]*$'),
    tag: choose(invokeOn(image, 'matches', '[:@][^/]*$'), tag, literal('latest')),
    digest: less('^[^@]*@?'),
  };
  return recordValue('an image', (key) =>
    Object.hasOwn(parts, key) ? computed(parts[key] ?? FALSE, NAME, key) : undefined,
  );
}

export function imagesValue(origin: Origin, pod: () => Value): Value {
  return recordValue('images', (group) => {
    if (!/^(c|initC|ephemeralC)ontainers$/.test(group)) return undefined;
    origin.notes.add("An image that names no registry is taken to be from docker.io, which is Kyverno's default.");
    const list = fieldAt(pod(), 'spec', group);
    const present = group === 'containers' ? list.present : isFilled(valueOr(list, []));
    const imageOf = (container: Value): Value => partsOf(fieldOf(container, 'image').cel);
    return {
      ...recordValue(`images.${group}`, () => undefined),
      present,
      missing: not(present),
      items: flatMapItems(itemsOf(list), (container) => oneItem(imageOf(container))),
      fields(name) {
        // Most often the name is that of the very container that a loop is at.
        const holder = argOf(name.cel);
        if (holder.op === 'bound' && name.cel.key === select(holder, 'name').key && holder.name.startsWith('container'))
          return imageOf(computed(holder, itemTypeOf(list.type)));
        const fitting = flatMapItems(itemsOf(list), (each) =>
          oneItem(each, equal(fieldOf(each, 'name').cel, textCel(name))),
        );
        const found = fieldOf(listValue(fitting), 0);
        return { ...imageOf(found), present: found.present, missing: not(found.present) };
      },
    };
  });
}
