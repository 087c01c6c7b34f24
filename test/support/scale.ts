/** The tests that show a thing by doing it many times are smaller unless `ARNES_TEST_FULL` is set, to keep the suite short. */
export const sized = (usual, full) => (process.env.ARNES_TEST_FULL ? full : usual);
