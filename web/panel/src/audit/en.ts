export const en = {
  title: "Audit trail",
  description: "Who changed what, and when. Unfold an entry to see before and after.",
  empty: "Nothing has been changed yet",
  exact: "Names and resources must match in full.",
  when: "When",
  actor: "Who",
  action: "Action",
  resource: "Resource",
  bare: "Nothing more was recorded.",
  created: "Only the state afterwards is recorded:",
  deleted: "Only the state before is recorded:",
  changed: "Lines marked − are from before, and lines marked + from after.",
};
