export const en = {
  template: {
    title: "Template",
    description: "What each person gets. A day that has been approved keeps the text that it had then.",
    bodyHint: "Plain text: a blank line starts a paragraph. Empty either field to go back to the built-in greeting.",
    bare: "For somebody with no title or unit",
    sampleName: "Full Name",
    broken: "The preview returns once the mistake in the template is put right.",
  },
  placeholder: {
    title: "Placeholders",
    Name: "The person's name",
    Title: "Their job title, which may be empty",
    Unit: "Their unit, which may be empty",
    Email: "Their email address",
    Date: "The day's date, written out",
    condition: "A for somebody who has a title, and B for the others. It works with any of the above.",
  },
  test: {
    open: "Send a test",
    hint: "One mail goes now, marked as a test, with the text as it is on this page, saved or not.",
    addressHint: "An approver's, or one in an allowed domain.",
    confirm: "Send the test",
    done: "The test mail was sent.",
    dryRun: "This is a dry run, so the test mail was only written to a file.",
  },
};
