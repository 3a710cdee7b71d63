// The Black-Scholes price of European call options.

// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
static float normal(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0.0f ? 1.0f - tail : tail;
}

__kernel void options(__global const float *prices, __global const float *strikes, __global const float *years,
                      __global float *calls, float rate, float volatility) {
  size_t i = get_global_id(0);
  float spread = volatility * sqrt(years[i]);
  float d = (log(prices[i] / strikes[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  calls[i] = prices[i] * normal(d) - strikes[i] * exp(-rate * years[i]) * normal(d - spread);
}
