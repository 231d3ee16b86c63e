const unusedId = 2n ** 63n - 1n;

/** The number of a job or a run in a URL. Other text becomes a number that nothing has, and so is not found. */
export function parseId(text: string): bigint {
  return /^[1-9]\d{0,17}$/.test(text) ? BigInt(text) : unusedId;
}
