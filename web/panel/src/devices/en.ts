export const en = {
  title: "Device",
};
