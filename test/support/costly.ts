const digits = '[0,1,2,3,4,5,6,7,8,9]';

/** A CEL condition that holds, after ten to this power of steps. From 7 on it reaches the limit first. */
export const costlyCondition = (power) =>
  Array.from({ length: power }).reduce((inner, _, index) => `${digits}.all(v${index}, ${inner})`, 'true');
