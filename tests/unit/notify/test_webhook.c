#include "tests/unit/support/unit.h"

#include <arpa/inet.h>
#include <sys/socket.h>

#include "adapters/http/http.h"
#include "adapters/notify/signature.h"
#include "adapters/os/files.h"

TEST(signs_the_specifications_example)
{
    AUTO(text) key = {0};
    AUTO(text) body = {0};
    struct error err;
    assert_true(signature_key("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", &key, &err));
    text_append(&body, "{\"test\": 2432232314}");
    AUTO_FREE char *signature =
        signature_sign(&key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, &body);
    assert_string_equal(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
}

TEST(a_secret_is_base64_only_behind_its_prefix)
{
    static const char *const spellings[] = {"whsec_aGVsbG8=", "whsec_aGVsbG8", "hello"};
    struct error err;
    FOR_EACH (secret, spellings, COUNT_OF(spellings)) {
        AUTO(text) key = {0};
        assert_true(signature_key(*secret, &key, &err));
        assert_string_equal(text_string(&key), "hello");
    }
    AUTO(text) key = {0};
    assert_false(signature_key("whsec_", &key, &err));
    assert_false(signature_key("whsec_s3cret!", &key, &err));
    assert_null(strstr(err.message, "s3cret"));
}

TEST(only_http_urls_are_taken)
{
    static const char *const good[] = {"http://127.0.0.1/a?b=c", "HTTPS://u:p@localhost:8/",
                                       "http://[::1]:8/x"};
    static const char *const bad[] = {"",
                                      "localhost/s3cret",
                                      "file:///s3cret",
                                      "ftp://localhost/s3cret",
                                      "http://",
                                      "http:///s3cret",
                                      "http://localhost:99999/s3cret",
                                      "http://localhost/s3cret x",
                                      "http://localhost/s3cret\r\nHeader: x"};
    struct error err;
    FOR_EACH (url, good, COUNT_OF(good))
        assert_true(http_check_url(*url, &err));
    FOR_EACH (url, bad, COUNT_OF(bad)) {
        assert_false(http_check_url(*url, &err));
        assert_null(strstr(err.message, "s3cret"));
    }
}

/* Posts to a port of our own, at which nobody answers. Gives the number of attempts. */
static int post_in_vain(bool listening, struct http_retry_policy retries, bool unrepeatable,
                        struct error *err)
{
    AUTO_CLOSE int server = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    assert_int_equal(bind(server, (struct sockaddr *)&address, length), 0);
    assert_int_equal(getsockname(server, (struct sockaddr *)&address, &length), 0);
    if (listening)
        assert_int_equal(listen(server, 8), 0);
    AUTO_FREE char *url = alloc_format("http://127.0.0.1:%d/s3cret", ntohs(address.sin_port));
    struct text nothing = {0};
    AUTO(http_reply) reply = {0};
    struct http_request request = {"POST", url, .body = &nothing, .unrepeatable = unrepeatable,
                                   .retries = &retries};
    assert_false(http_send(&request, &reply, err));
    assert_int_equal(reply.outlook, HTTP_PASSING);
    assert_null(strstr(err->message, "127.0.0.1"));
    assert_null(strstr(err->message, "s3cret"));
    return reply.attempts;
}

TEST(a_silent_receiver_is_given_up_on)
{
    struct error err;
    assert_int_equal(
        post_in_vain(true, (struct http_retry_policy){3, 0.05, 0.001, 600}, false, &err), 3);
    assert_contains(err.message, "(3 attempts)");
    assert_contains(err.message, "Timeout");
}

TEST(a_refused_connection_is_tried_again)
{
    struct error err;
    assert_int_equal(post_in_vain(false, (struct http_retry_policy){3, 30, 0.001, 600}, true, &err),
                     3);
    assert_contains(err.message, "connect");
}

TEST(the_total_time_cuts_an_attempt_short_and_ends_the_rest)
{
    struct error err;
    assert_int_equal(
        post_in_vain(true, (struct http_retry_policy){9, 3600, 0.001, 0.1}, false, &err), 1);
}

TEST(what_may_have_been_done_is_not_done_twice)
{
    struct error err;
    assert_int_equal(post_in_vain(true, (struct http_retry_policy){3, 1, 0.001, 600}, true, &err),
                     1);
}

TEST(a_header_cannot_hold_a_line_break)
{
    AUTO(string_list) headers = {0};
    string_list_add(&headers, "Authorization: s3cret\nOther: x");
    AUTO(http_reply) reply = {0};
    struct error err;
    assert_false(http_send(
        &(struct http_request){.url = "http://127.0.0.1:1/", .headers = &headers}, &reply, &err));
    assert_string_equal(err.message, "the Authorization header would hold a line break");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signs_the_specifications_example),
        cmocka_unit_test(a_secret_is_base64_only_behind_its_prefix),
        cmocka_unit_test(only_http_urls_are_taken),
        cmocka_unit_test(a_silent_receiver_is_given_up_on),
        cmocka_unit_test(a_refused_connection_is_tried_again),
        cmocka_unit_test(the_total_time_cuts_an_attempt_short_and_ends_the_rest),
        cmocka_unit_test(what_may_have_been_done_is_not_done_twice),
        cmocka_unit_test(a_header_cannot_hold_a_line_break),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
