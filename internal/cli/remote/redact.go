package remote

import (
	"os"
	"regexp"
	"strings"
)

// generatedKey matches the secrets that the server makes.
var generatedKey = regexp.MustCompile(`dakik_[\w-]{20,}`)

// RedactKeys removes API keys from a message. The parser's errors quote any argument that they could not place.
func RedactKeys(message string, args []string) string {
	keys := []string{os.Getenv("DAKIK_API_KEY"), os.Getenv("DAKIK_ADMIN_KEY")}

	for i := 1; i < len(args); i++ {
		if flag := strings.TrimSuffix(args[i-1], "="); flag == "--api-key" || flag == "--admin-key" {
			keys = append(keys, args[i])
		}
	}

	for _, key := range keys {
		// A trial key such as "dev" would match inside ordinary words.
		if key = strings.TrimSpace(key); len(key) >= 8 {
			message = strings.ReplaceAll(message, key, "[key]")
		}
	}

	return generatedKey.ReplaceAllString(message, "[key]")
}
