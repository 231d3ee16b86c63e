export const en = {
  description: "What this device was told to do, and what is coming.",
  timeline: "Timeline",
  now: "Now",
  coming: "Coming",
  ran: "Ran",
  nothingComing: "Nothing is scheduled.",
  nothingRan: "Nothing has run yet.",
  tooMany: "What is coming is drawn from this device's first 1,000 jobs only.",
  noJobs: "This device has no jobs",
};
