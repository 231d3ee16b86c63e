// Package examples holds the definitions of the example workflows, so that the demo and the tests run the very files
// that a reader applies.
package examples

import (
	"embed"

	"buf.build/go/protoyaml"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

//go:embed */workflow.yaml
var definitions embed.FS

// Workflow returns the definition in the folder of that name.
func Workflow(name string) (*workflowv1.Workflow, error) {
	path := name + "/workflow.yaml"

	source, err := definitions.ReadFile(path)
	if err != nil {
		return nil, err
	}

	workflow := &workflowv1.Workflow{}

	return workflow, protoyaml.UnmarshalOptions{Path: path}.Unmarshal(source, workflow)
}
