package codec

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func TestABatchWithinTheSizeLimitThatWouldFillAReplicaIsNotDecoded(t *testing.T) {
	const requestBytes, replicaBytes = 4 << 20, 512 << 20

	emptyJob, err := proto.Marshal(&automationv1.BatchCreateJobsRequest{Jobs: []*automationv1.Job{{}}})
	require.NoError(t, err)

	jobs := requestBytes / len(emptyJob)
	bytesPerJob := int(reflect.TypeFor[automationv1.Job]().Size() + reflect.TypeFor[*automationv1.Job]().Size())
	require.Greater(t, jobs*bytesPerJob, replicaBytes, "a limit on bytes is not enough")

	request := &automationv1.BatchCreateJobsRequest{}
	require.ErrorIs(t, Binary().UnmarshalRead(t.Context(), bytes.NewReader(bytes.Repeat(emptyJob, jobs)), request), errTooManyItems)
	require.Empty(t, request.GetJobs())
}
