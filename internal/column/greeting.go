package column

// Greeting is all that decides the wording of a day's mails.
type Greeting struct {
	Language string `json:"language"`
	Subject  string `json:"subject"`
	Body     string `json:"body"`
}
