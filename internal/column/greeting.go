package column

// Greeting is all that decides how a day's mails read and look.
type Greeting struct {
	Language string `json:"language"`
	Subject  string `json:"subject"`
	Body     string `json:"body"`
	// Markdown says that Body is not plain text.
	Markdown bool `json:"markdown,omitempty"`
	// SenderName and ReplyTo are empty where --mail-from decides.
	SenderName string `json:"sender_name,omitempty"`
	ReplyTo    string `json:"reply_to,omitempty"`
	// Images has the id of each image that Body shows, by its name. An approval fills it in.
	Images map[string]int64 `json:"images,omitempty"`
}
