package notification

// optOutURL is the link with which an address opts out. It is empty without a public URL.
func (s *Service) optOutURL(settings, string) string {
	return ""
}
