package yamlfile

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/internal/cli/output"
)

// Marshal writes a message so that Decode reads it back the same. protoyaml's own writer leaves invisible
// characters bare, where printing them safely would change them.
func Marshal(message proto.Message) (string, error) {
	encoded, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(message)
	if err != nil {
		return "", err
	}

	// JSON is YAML, and Go's escapes are valid between YAML's double quotes.
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(output.Escape(string(encoded))), &root); err != nil {
		return "", err
	}

	useBlockStyle(&root)

	var text strings.Builder

	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)

	err = errors.Join(encoder.Encode(&root), encoder.Close())

	return text.String(), err
}

// useBlockStyle drops JSON's quotes and brackets. The encoder puts back the quotes of text that looks like something else.
func useBlockStyle(node *yaml.Node) {
	if node.Value == output.Escape(node.Value) && node.Value != "<<" {
		node.Style = 0
	}

	for _, child := range node.Content {
		useBlockStyle(child)
	}
}
