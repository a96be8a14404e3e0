package s3

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A refusal is an error in plain words that keeps the service's code.
type refusal struct {
	error
	code string
}

func (r refusal) Unwrap() error { return r.error }

func codeOf(err error) string {
	r, _ := errors.AsType[refusal](err)
	return r.code
}

const (
	archived       = "InvalidObjectState"
	notImplemented = "NotImplemented"
)

// wrongChecksum holds the codes with which stores refuse bytes that do not match their checksum.
var wrongChecksum = []string{"BadDigest", "InvalidDigest", "XAmzContentChecksumMismatch"}

// Withheld reports whether a read failed although the object is there: it lies in
// an archive, or the account has used up its downloads.
func Withheld(err error) bool { return codeOf(err) == archived || errors.Is(err, fault.NoSpace) }

// A cause is one reason for which services refuse, with its cure.
type cause struct {
	codes   []string
	mention string // what the message must say as well, where one code has several causes
	class   *fault.Class
	cure    string
}

const (
	renewCredentials = "the service refused the credentials; renew them"
	grantRights      = "the credentials lack a right; give them those that docs/reference/mirrors.md lists"
	makeRoom         = "the account has reached a limit; raise it, or free some space"
	tryLater         = "this may pass"
)

// causes holds the codes of AWS, Google Cloud Storage, R2, B2 and MinIO. The first that fits counts.
// A status says too little: 403 alone stands for half of these.
var causes = []cause{
	{codes: []string{"AccessDenied"}, mention: "kms:", class: fault.Unauthorized,
		cure: "the bucket is encrypted with a KMS key; give the credentials kms:Decrypt and kms:GenerateDataKey on that key"},
	{codes: []string{"AccessDenied"}, mention: "cap exceeded", class: fault.NoSpace, cure: makeRoom},
	{codes: []string{"AccessDenied"}, class: fault.Unauthorized, cure: grantRights},
	{codes: []string{"ExpiredToken", "InvalidToken", "TokenRefreshRequired"}, class: fault.Unauthorized, cure: renewCredentials},
	{codes: []string{"InvalidAccessKeyId", "InvalidSecurity", "Unauthorized"}, class: fault.Unauthorized,
		cure: "the service does not know the access key; check the key, and that `endpoint` names the service that issued it"},
	{codes: []string{"SignatureDoesNotMatch"}, class: fault.Unauthorized,
		cure: "the secret key does not fit the access key, or a proxy changes requests; check AWS_SECRET_ACCESS_KEY or the profile"},
	{codes: []string{"RequestTimeTooSkewed"}, class: fault.Invalid, cure: "this machine's clock is wrong; set it"},
	{codes: []string{"AccountProblem", "AllAccessDisabled", "NotEntitled", "NotSignedUp", "UserProjectAccountProblem"}, class: fault.Forbidden,
		cure: "the account is closed, unpaid or not signed up for storage; see to it with the provider"},
	{codes: []string{"KMS.DisabledException", "KMS.KMSInvalidStateException", "KMS.NotFoundException"}, class: fault.Forbidden,
		cure: "the bucket's KMS key cannot be used; enable it, or give the bucket another"},
	{codes: []string{archived}, class: fault.Forbidden,
		cure: "it lies in an archive storage class; to read it, restore it with `aws s3api restore-object`"},
	{codes: []string{"ObjectLockedByBucketPolicy", "RetentionPolicyNotMet", "ObjectUnderActiveHold"}, class: fault.Forbidden,
		cure: "the bucket locks its objects; lift the lock, or wait for its end"},
	{codes: []string{"QuotaExceeded", "XMinioAdminBucketQuotaExceeded", "XMinioStorageFull"}, class: fault.NoSpace, cure: makeRoom},
	{codes: []string{"AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "InvalidRegionName", "PermanentRedirect"}, class: fault.Invalid,
		cure: "the bucket is in another region; set `region`, or AWS_REGION"},
	{codes: []string{"InvalidBucketName"}, class: fault.Invalid, cure: "no bucket can have this name; correct it"},
	{codes: []string{"PreconditionFailed"}, class: fault.Conflict, cure: "something else has written it meanwhile; try again"},
	{codes: []string{notImplemented}, class: fault.Invalid, cure: "the service lacks a feature"},
	{codes: wrongChecksum, class: fault.Unavailable, cure: "the bytes were damaged on their way"},
	{codes: []string{"ClientDisconnect", "ConditionalRequestConflict", "IncompleteBody", "KMS.ThrottlingException", "OperationAborted", "RequestTimeout", "SlowDown"},
		class: fault.Unavailable, cure: tryLater},
}

func causeOf(status int, code, message string) cause {
	for _, c := range causes {
		if slices.Contains(c.codes, code) && strings.Contains(message, c.mention) {
			return c
		}
	}
	// What is left has only its status to go by: a gateway's page, or the reply to a HEAD.
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, code == "BadRequest":
		return cause{class: fault.Unauthorized, cure: renewCredentials + ", or give them access"}
	case status == http.StatusNotImplemented:
		return causeOf(0, notImplemented, "")
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout,
		status == http.StatusOK: // a copy or a completion can fail inside a 200
		return cause{class: fault.Unavailable, cure: tryLater}
	}
	return cause{class: fault.Invalid, cure: "the service cannot take the request"}
}

// explain puts the failure of a request about a key in plain words.
func (b *Bucket) explain(c *client, key string, err error) error {
	subject := b.String() + "/" + key
	api, answered := errors.AsType[smithy.APIError](err)
	reply, sent := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered || !sent {
		return broken(subject, err)
	}
	code, status := api.ErrorCode(), reply.HTTPStatusCode()
	cause := causeOf(status, code, api.ErrorMessage())
	region := reply.Response.Header.Get("X-Amz-Bucket-Region")
	switch {
	case code == "NoSuchBucket":
		err = fault.Invalid.Errorf("the bucket %s does not exist; create it, or correct its name", b.config.Bucket)
	case status == http.StatusNotFound:
		err = fault.NotFound.Errorf("%s is not there", subject)
	case cause.class == fault.Invalid && region != "" && region != c.Options().Region:
		err = fault.Invalid.Errorf("the bucket %s is in the region %s; set `region`, or AWS_REGION", b.config.Bucket, region)
	case cause.class == fault.Unauthorized && c.anonymous:
		err = fault.Unauthorized.Errorf("%s needs credentials, and none were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a profile", b)
	default:
		err = cause.class.Errorf("%s: %s (%s)", subject, cause.cure, quote(err, status, api))
	}
	return refusal{err, code}
}

// quote gives the service's own answer, and the operation that it answered.
func quote(err error, status int, api smithy.APIError) string {
	operation := "the request"
	if failed, ok := errors.AsType[*smithy.OperationError](err); ok {
		operation = failed.Operation()
	}
	code, message := api.ErrorCode(), api.ErrorMessage()
	if code == "UnknownError" || cmp.Or(message, code) == code {
		return fmt.Sprintf("%s was answered %d: %s", operation, status, http.StatusText(status))
	}
	return fmt.Sprintf("%s was answered %d %s: %.500s", operation, status, code, message)
}
